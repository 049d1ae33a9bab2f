//! Writes literals and repeats as one block of deflate (RFC 1951), with Huffman codes of its own.

/// The furthest that a repeat may look back, in bytes.
pub const WINDOW: usize = 32 << 10;

/// What starts a zlib stream, and the empty block that ends one before its checksum.
pub const FIRST: [u8; 2] = [0x78, 0x01];
pub const LAST: [u8; 2] = [0x03, 0x00];

/// The lengths that one symbol can stand for.
const SHORTEST: usize = 3;
const LONGEST: usize = 258;

/// The symbols: bytes, the block's end and lengths share one code, and distances have another.
const END: usize = 256;
const DISTANCES: usize = 286;
/// This one takes no bits, and fills a pair up.
const NOTHING: usize = DISTANCES + 30;
/// A power of two, so that a symbol needs no check of its range.
const SYMBOLS: usize = 512;

const MAX_CODE_BITS: u8 = 15;

/// A symbol, and if that stands for a range of numbers, the bits that say which.
#[derive(Clone, Copy)]
struct Token {
    symbol: u16,
    extra: u16,
}

impl Token {
    fn plain(symbol: usize) -> Self {
        Self { symbol: symbol as u16, extra: 0 }
    }

    /// Each doubling of `number` has `1 << kept` symbols, which start at `first`.
    fn ranged(number: usize, kept: u32, first: usize) -> Self {
        let bits = (number | 1 << kept).ilog2() - kept;
        let symbol = first + ((bits as usize) << kept) + (number >> bits);
        Self { symbol: symbol as u16, extra: (number & ((1 << bits) - 1)) as u16 }
    }

    fn extra_bits(symbol: usize) -> u8 {
        let bits = match symbol {
            DISTANCES..NOTHING => (symbol - DISTANCES) / 2,
            _ if (END + 1..DISTANCES - 1).contains(&symbol) => (symbol - END - 1) / 4,
            _ => 0,
        };
        bits.saturating_sub(1) as u8
    }
}

#[derive(Clone, Copy, Default)]
struct Code {
    /// The first is the lowest.
    bits: u16,
    len: u8,
    /// With the extra bits that follow it.
    whole_len: u8,
}

pub struct Block {
    /// In pairs, which are all written alike: no branch can be foreseen here.
    tokens: Vec<[Token; 2]>,
    counts: [u32; SYMBOLS],
}

impl Block {
    pub fn new() -> Self {
        Self { tokens: Vec::new(), counts: [0; SYMBOLS] }
    }

    pub fn byte(&mut self, byte: u8) {
        self.push([byte.into(), NOTHING].map(Token::plain));
    }

    #[inline]
    pub fn pixel(&mut self, pixel: [u8; 4]) {
        let [red, green, blue, alpha] = pixel.map(|byte| Token::plain(byte.into()));
        self.push([red, green]);
        self.push([blue, alpha]);
    }

    /// `len` bytes, at least 3, are as those at a `distance` before them.
    #[inline]
    pub fn repeat(&mut self, mut len: usize, distance: usize) {
        let distance = Token::ranged(distance - 1, 1, DISTANCES);
        while len >= LONGEST {
            let (length, taken) = match len - LONGEST {
                1..SHORTEST => (Token::ranged(0, 2, END + 1), SHORTEST),
                _ => (Token::plain(DISTANCES - 1), LONGEST),
            };
            self.push([length, distance]);
            len -= taken;
        }
        if len > 0 {
            self.push([Token::ranged(len - SHORTEST, 2, END + 1), distance]);
        }
    }

    #[inline]
    fn push(&mut self, pair: [Token; 2]) {
        pair.iter().for_each(|token| self.counts[usize::from(token.symbol) % SYMBOLS] += 1);
        self.tokens.push(pair);
    }

    /// The block's bytes; it is then empty again. It is not the last, and ends on a whole byte, so blocks can be joined.
    pub fn finish(&mut self) -> Vec<u8> {
        self.push([END, NOTHING].map(Token::plain));
        let (counts, mut codes) =
            (std::mem::replace(&mut self.counts, [0; SYMBOLS]), [Code::default(); SYMBOLS]);
        for range in [0..DISTANCES, DISTANCES..NOTHING] {
            huffman(&counts[range.clone()], &mut codes[range]);
        }
        let mut bits = 0;
        for (symbol, code) in codes[..NOTHING].iter_mut().enumerate() {
            code.whole_len = code.len + Token::extra_bits(symbol);
            bits += counts[symbol] as usize * usize::from(code.whole_len);
        }
        let mut bytes = vec![0; NOTHING + bits / 8];
        let mut writer = Writer { bytes: &mut bytes, done: 0, waiting: 0, waiting_bits: 0 };

        // The block's kind, and how many symbols each code has. Their lengths are in a third code, of four bits each.
        writer.put(0b100 | (DISTANCES as u64 - 257) << 3 | 29 << 8 | 15 << 13, 17);
        (0..19).for_each(|place| writer.put(if place < 3 { 0 } else { 4 }, 3));
        codes[..NOTHING].iter().for_each(|code| writer.put((code.len.reverse_bits() >> 4).into(), 4));
        for pair in self.tokens.drain(..) {
            let [first, second] = pair.map(|Token { symbol, extra }| {
                let code = codes[usize::from(symbol) % SYMBOLS];
                (u64::from(code.bits) | u64::from(extra) << code.len, code.whole_len)
            });
            writer.put(first.0 | second.0 << first.1, first.1 + second.1);
        }
        // An empty stored block.
        writer.put(0, 3);
        writer.put(0, (8 - writer.waiting_bits) % 8);
        writer.put(0xffff_0000, 32);
        let len = writer.done;
        bytes.truncate(len);
        bytes
    }
}

struct Writer<'a> {
    bytes: &'a mut [u8],
    done: usize,
    /// The bits that make no whole byte yet.
    waiting: u64,
    waiting_bits: u8,
}

impl Writer<'_> {
    /// Writes at most 56 bits.
    #[inline]
    fn put(&mut self, bits: u64, len: u8) {
        let (all, len) = (self.waiting | bits << self.waiting_bits, self.waiting_bits + len);
        self.bytes[self.done..self.done + 8].copy_from_slice(&all.to_le_bytes());
        self.done += usize::from(len / 8);
        (self.waiting, self.waiting_bits) = (all >> (len & !7), len % 8);
    }
}

/// Gives the symbols that come up so often the shortest `codes` that deflate allows, or nearly so.
fn huffman(counts: &[u32], codes: &mut [Code]) {
    // A whole code has at least two symbols.
    let is_used = |&symbol: &usize| counts[symbol] > 0 || symbol < 2;
    let mut leaves: Vec<_> =
        (0..counts.len()).filter(is_used).map(|symbol| (counts[symbol], symbol)).collect();
    leaves.sort_unstable();
    // Rare symbols count for more and more, until no code is too long.
    for least in (0..u32::BITS).map(|power| 1 << power) {
        let depths = depths(leaves.iter().map(|leaf| leaf.0.max(least)).collect());
        if depths.iter().all(|&depth| depth <= MAX_CODE_BITS) {
            leaves.iter().zip(depths).for_each(|(leaf, depth)| codes[leaf.1].len = depth);
            break;
        }
    }
    leaves.sort_unstable_by_key(|&(_, symbol)| (codes[symbol].len, symbol));
    let mut next = 0u16;
    for (_, symbol) in leaves {
        codes[symbol].bits = next.reverse_bits();
        next = next.wrapping_add(1 << (16 - codes[symbol].len));
    }
}

/// How deep each leaf is in Huffman's tree, given their `weights` from the lightest.
fn depths(mut weights: Vec<u32>) -> Vec<u8> {
    let leaves = weights.len();
    // Joined nodes follow the leaves. They too come in order, so the lightest node is the first that is left of either.
    let (mut parents, mut leaf, mut joined) = (vec![0; 2 * leaves - 1], 0, leaves);
    for parent in leaves..parents.len() {
        weights.push(0);
        for _ in 0..2 {
            let is_leaf = leaf < leaves && (joined == parent || weights[leaf] <= weights[joined]);
            let child = if is_leaf { &mut leaf } else { &mut joined };
            (weights[parent], parents[*child]) = (weights[parent] + weights[*child], parent);
            *child += 1;
        }
    }
    let mut depths = vec![0; parents.len()];
    (0..parents.len() - 1).rev().for_each(|node| depths[node] = depths[parents[node]] + 1);
    depths.truncate(leaves);
    depths
}
