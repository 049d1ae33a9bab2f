use super::*;

/// Key, name, type, cost, rarity, limit, text.
const TABLE: [[&str; 7]; 8] = [
    ["c/imp", "Imp", "unit", "1", "common", "3", "**Swift**. Bites."],
    ["c/ogre", "Ogre", "Unit ", "5.0", "Uncommon", "", "Guard 2"],
    ["c/eclair", "Éclair", "spell", "2", "rare", "2", "Strikes swiftly."],
    ["c/wyrm", "Wyrm", "unit", "9", "legendary", "1", "Swift, guard."],
    ["c/wish", "Wish", "spell", "X", "common", "1", ""],
    ["c/rat10", "Rat 10", "unit", "0", "common", "30", ""],
    ["c/rat2", "Rat 2", "unit", "0", "common", "2", ""],
    ["c/axe", "", "equipment", "2", "", "2", ""],
];

fn open(table: &[[&str; 7]], record: &Record) -> Collection {
    let rows = table.iter().map(|&[key, name, kind, cost, rarity, limit, text]| Row {
        key,
        name,
        kind,
        subtype: if key == "c/wyrm" { "Dragon" } else { "" },
        cost,
        rarity,
        limit,
        text,
    });
    let glossary = ["Swift", "Guard"].map(|word| Keyword { word: word.into(), meaning: String::new() });
    Collection::new(&rows.collect::<Vec<_>>(), glossary.into(), record)
}

fn fresh() -> Collection {
    open(&TABLE, &Record::default())
}

fn id(game: &Collection, key: &str) -> CardId {
    game.catalog().cards.iter().position(|card| card.key == format!("c/{key}")).unwrap()
}

fn add(game: &mut Collection, key: &str) -> Verdict {
    game.add(id(game, key))
}

fn names(game: &Collection, cards: &[CardId]) -> String {
    cards.iter().map(|&card| game.card(card).name.as_str()).collect::<Vec<_>>().join(", ")
}

fn found(game: &Collection, query: Query) -> String {
    names(game, &game.find(&query))
}

#[test]
fn each_order_breaks_ties_by_natural_name() {
    let sorted = |sort, reverse| found(&fresh(), Query { sort, reverse, ..Query::default() });
    assert_eq!(sorted(Sort::Name, false), "axe, Éclair, Imp, Ogre, Rat 2, Rat 10, Wish, Wyrm");
    assert_eq!(sorted(Sort::Name, true), "Wyrm, Wish, Rat 10, Rat 2, Ogre, Imp, Éclair, axe");
    assert_eq!(sorted(Sort::Cost, false), "Rat 2, Rat 10, Imp, axe, Éclair, Ogre, Wyrm, Wish");
    assert_eq!(sorted(Sort::Type, false), "Imp, Ogre, Rat 2, Rat 10, Wyrm, Éclair, Wish, axe");
    assert_eq!(sorted(Sort::Rarity, false), "Wyrm, Éclair, Ogre, axe, Imp, Rat 2, Rat 10, Wish");
    assert_eq!(sorted(Sort::Owned, false), "Éclair, Rat 10, Imp, axe, Ogre, Rat 2, Wish, Wyrm");
}

#[test]
fn search_needs_every_word_and_ignores_case_and_accents() {
    let search = |words: &str| found(&fresh(), Query { search: words.into(), ..Query::default() });
    assert_eq!(search("ECLAIR"), "Éclair");
    assert_eq!(search("e\u{301}cl"), "Éclair");
    assert_eq!(search(" swift  unit "), "Imp, Wyrm");
    assert_eq!([search("dragon"), search("unicorn")], ["Wyrm", ""]);
}

#[test]
fn filters_combine() {
    let (game, all) = (fresh(), Query::default);
    assert_eq!(game.catalog().kinds, ["unit", "spell", "equipment"]);
    assert_eq!(found(&game, Query { kind: Some(1), cost: Some(2), ..all() }), "Éclair");
    assert_eq!(found(&game, Query { cost: Some(CURVE_BARS - 1), ..all() }), "Wyrm");
    assert_eq!(found(&game, Query { rarity: Some(Rarity::Uncommon), ..all() }), "Ogre");
    assert_eq!(found(&game, Query { show: Show::Craftable, ..all() }), "Éclair, Wyrm");
    assert_eq!(found(&game, Query { show: Show::New, ..all() }), "Éclair");
    assert_eq!(found(&game, Query { show: Show::Owned, search: "guard".into(), ..all() }), "Ogre");
}

#[test]
fn keywords_are_whole_words() {
    let game = fresh();
    let keywords = |key| game.card(id(&game, key)).keywords.clone();
    assert_eq!([keywords("imp"), keywords("eclair"), keywords("wyrm")], [vec![0], vec![], vec![0, 1]]);
}

#[test]
fn a_deck_keeps_to_limits_copies_and_size() {
    let mut game = fresh();
    assert_eq!([(); 2].map(|()| add(&mut game, "wish")), [Ok(()), Err(Refusal::Limit(1))]);
    assert_eq!([(); 2].map(|()| add(&mut game, "eclair")), [Ok(()), Err(Refusal::NotOwned)]);
    (2..DECK_SIZE).for_each(|_| add(&mut game, "rat10").unwrap());
    assert_eq!(add(&mut game, "imp"), Err(Refusal::DeckFull));
    game.remove(id(&game, "rat10"));
    assert_eq!(add(&mut game, "imp"), Ok(()));
}

#[test]
fn figures_leave_out_costs_that_are_no_number() {
    let mut game = fresh();
    assert_eq!(game.stats().average_cost(), None);
    ["wish", "ogre", "imp", "imp", "axe"].into_iter().for_each(|key| add(&mut game, key).unwrap());
    assert_eq!(names(&game, &game.deck().cards), "Imp, Imp, axe, Ogre, Wish");
    assert_eq!(game.stats(), Stats { kinds: vec![3, 1, 1], curve: [0, 2, 1, 0, 0, 1, 0, 0], total_cost: 9 });
    assert_eq!(game.stats().average_cost(), Some(2.25));
}

#[test]
fn crafting_is_paid_for_and_scrapping_spares_every_deck() {
    let mut game = fresh();
    let wyrm = id(&game, "wyrm");
    game.craft(wyrm).unwrap();
    assert_eq!((game.graphite(), game.holding(wyrm)), (480, Holding { owned: 1, new: true }));
    assert_eq!(game.craft(wyrm), Err(Refusal::Complete));
    game.add(wyrm).unwrap();
    assert!(!game.holding(wyrm).new);
    game.new_deck();
    assert_eq!(game.scrap(wyrm), Err(Refusal::InUse));
    game.delete_deck(0);
    assert_eq!([(); 2].map(|()| game.scrap(wyrm)), [Ok(()), Err(Refusal::NothingToScrap)]);
    for _ in 0..2 {
        game.craft(wyrm).and_then(|()| game.scrap(wyrm)).unwrap();
    }
    assert_eq!(game.craft(wyrm), Err(Refusal::Graphite(240)));
}

#[test]
fn a_party_is_three_different_owned_characters() {
    let mut game = fresh();
    let verdicts =
        ["axe", "wyrm", "imp", "imp", "ogre", "rat2", "rat10"].map(|key| game.enlist(id(&game, key)).err());
    let refusals = [Refusal::NotACharacter, Refusal::NotOwned, Refusal::InParty, Refusal::PartyFull];
    assert_eq!(verdicts.into_iter().flatten().collect::<Vec<_>>(), refusals);
    game.dismiss(id(&game, "ogre"));
    assert_eq!(names(&game, &game.deck().party), "Imp, Rat 2");
}

#[test]
fn every_kind_of_character_can_join_a_party() {
    let table = [TABLE[0], TABLE[1], ["c/king", "King", "Hero", "3", "", "", ""]];
    let mut game = open(&table, &Record::default());
    assert_eq!(["imp", "king"].map(|key| game.enlist(id(&game, key)).err()), [None, None]);
}

#[test]
fn decks_have_their_own_names_and_one_always_remains() {
    let mut game = fresh();
    game.rename("Rats");
    add(&mut game, "rat2").unwrap();
    game.copy_deck(0);
    game.new_deck();
    let list: Vec<_> = game.decks().iter().map(|deck| (deck.name.as_str(), deck.cards.len())).collect();
    assert_eq!(list, [("Rats", 1), ("Rats 2", 1), ("Deck 1", 0)]);
    game.select(1);
    game.delete_deck(0);
    assert_eq!(game.deck().name, "Rats 2");
    game.delete_deck(0);
    game.delete_deck(0);
    assert_eq!(game.decks(), [Deck { name: "Deck 1".into(), ..Deck::default() }]);
}

#[test]
fn suggestions_fill_the_deck_legally_and_mend_its_curve() {
    let mut game = fresh();
    (0..10).for_each(|_| add(&mut game, "rat10").unwrap());
    let picks = game.suggest();
    assert_eq!(game.card(picks[0]).cost, Some(2));
    picks.into_iter().for_each(|card| game.add(card).unwrap());
    assert_eq!((game.deck().cards.len(), game.suggest()), (DECK_SIZE, vec![]));
    assert_eq!(open(&TABLE[..2], &Record::default()).suggest().len(), 5);
}

#[test]
fn a_card_that_leaves_is_kept_and_marked_and_returns_whole() {
    let mut game = fresh();
    add(&mut game, "imp").unwrap();
    game.enlist(id(&game, "imp")).unwrap();
    let mut without = open(&TABLE[1..], &game.record());
    let imp = id(&without, "imp");
    assert_eq!((without.deck().copies(imp), without.holding(imp).owned), (1, 3));
    assert_eq!([without.add(imp), without.craft(imp), without.scrap(imp)], [Err(Refusal::Missing); 3]);
    assert_eq!(found(&without, Query { search: "missing".into(), ..Query::default() }), "imp");
    assert_eq!(open(&TABLE, &without.record()).record(), game.record());
}

#[test]
fn cards_from_an_expansion_are_new() {
    let game = open(&TABLE, &open(&TABLE[1..], &Record::default()).record());
    assert_eq!(found(&game, Query { show: Show::New, ..Query::default() }), "Imp, Éclair");
}

#[test]
fn a_table_with_no_known_field_still_plays() {
    let mut game = open(&[["c/a", "", "", "", "", "", ""]], &Record::default());
    assert_eq!([game.add(0), game.add(0), game.enlist(0)], [Ok(()); 3]);
    assert_eq!((game.card(0).name.as_str(), game.stats()), ("a", Stats::default()));
}

#[test]
fn no_run_of_moves_breaks_a_rule_or_changes_without_a_revision() {
    let (mut game, mut random) = (fresh(), fastrand::Rng::with_seed(1));
    for _ in 0..3000 {
        let (before, revision) = (game.record(), game.revision());
        let (card, deck) = (random.usize(..TABLE.len()), random.usize(..game.decks().len()));
        match random.u8(..14) {
            0 => game.remove(card),
            1 => game.dismiss(card),
            2 => game.select(deck),
            3 if game.decks().len() < 4 => game.copy_deck(deck),
            3 => game.delete_deck(deck),
            4 => drop(game.craft(card)),
            5 => drop(game.scrap(card)),
            6 => drop(game.enlist(card)),
            _ => drop(game.add(card)),
        }
        assert!(game.record() == before || game.revision() > revision);
        for deck in game.decks() {
            assert!(deck.cards.len() <= DECK_SIZE && deck.party.len() <= PARTY_SIZE);
            assert!(deck.cards.iter().all(|&card| game.allows(card, deck.copies(card)).is_ok()));
            assert!(deck.party.iter().all(|&card| game.holding(card).owned > 0));
        }
    }
}
