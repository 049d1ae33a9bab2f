//! The target of the CSS pass, and of the rasteriser behind it. An input is a style sheet, then [`MARK`], then
//! the elements of a small drawing.
//!
//! A sheet must give the same picture in a `<style>` as from a file, and before an unrelated sheet as after it.

use deckle_tests::Project;
use image::RgbaImage;

use crate::{Target, built};

const MARK: &str = "\n==>\n";

/// What the elements may refer to.
const DEFINITIONS: &str = "<linearGradient id='l'><stop/><stop offset='1' stop-color='red'/></linearGradient>\
    <clipPath id='c'><circle cx='8' cy='8' r='6'/></clipPath><mask id='m'><path d='M0 0h9v16z' fill='#ccc'/></mask>\
    <marker id='k'><path d='M0 0h2v2z'/></marker>";

/// The unrelated sheet, and the one element that it colours.
const OTHER: [&str; 2] = [
    "<style>#corner{--corner:lime}</style>",
    "<rect id='corner' width='1' height='1' fill='var(--corner,red)'/>",
];

pub const DECLARATIONS: &str = "fill:url(#l) red;fill:url(#r);fill:url(#p);stroke:url(#l);stroke:context-fill;\
    fill:currentColor;stroke:#0f08;color:hwb(9 20% 30%);fill:oklch(0.7 0.2 40 / 0.5);fill:lab(50 -20 90);\
    stop-color:color(display-p3 1 0.5 0);fill:color-mix(in hsl longer hue,red 30%,blue 20%);fill:light-dark(red,tan);\
    fill:#123 icc-color(a,0.5);color-scheme:dark;background:teal;opacity:0.5;fill-opacity:40%;stop-opacity:0.3;\
    fill-rule:evenodd;stroke-width:calc(1em / 8 + 2% * 3);stroke-width:clamp(1px,3vw,2mm);stroke-linecap:round;\
    stroke-linejoin:miter-clip;stroke-miterlimit:9;stroke-dasharray:2 1.5 10%;stroke-dashoffset:-3;\
    paint-order:markers stroke;vector-effect:non-scaling-stroke;marker:url(#k);clip-path:url(#c);mask:url(#m);\
    mask-type:alpha;filter:url(#f);filter:blur(1px) hue-rotate(0.2turn);filter:drop-shadow(1px 2px 1px red) invert(50%);\
    mix-blend-mode:color-burn;mix-blend-mode:hue;isolation:isolate;display:none;visibility:hidden;overflow:visible;\
    shape-rendering:crispEdges;image-rendering:pixelated;color-interpolation:linearRGB;transform:rotate(30deg) skewX(0.2rad);\
    transform:matrix(1,0.2,-0.3,1.5,2,3);transform:scale(-1,0.5) translate(-50%,2px);rotate:45deg;scale:2 0.5;\
    translate:1rem 10%;transform-origin:right 25%;transform-box:fill-box;transform-box:stroke-box;x:2px;width:50%;\
    height:max(3px,1ex);r:5;rx:2;cy:30%;d:path('M1 1C20 3 -4 9 14 15A4 2 30 1 0 2 9z');--a:var(--b,3px);--b:blue;\
    --b:var(--a) var(--a);fill:var(--b);stroke-width:var(--a,1);font:italic bold 6px/2 serif;font-size:150%;\
    font-weight:bolder;letter-spacing:0.1em;text-decoration:underline;writing-mode:tb;all:unset;fill:inherit;\
    stroke:initial;fill:red!important;\\66ill:t\\61n;-webkit-transform:scale(0.5);clip-path:circle(4px);&>*{};/**/";

pub const RULES: &str = "*{}|:root{}|.a{}|#b{}|g>path{}|rect+*,stop~stop{}|use{}|:nth-child(2n+1 of .a){}|\
    :is(g,svg) :not(#b){}|g:has(>.a){}|[id^=b i]{}|:where(.a):lang(en){}|.a::before{}|& .a{}|@media (width>=9px){*{}}|\
    @media not print and (min-width:1em){.a{}}|@media (2px<height<=99px) or (orientation:portrait){*{}}|\
    @supports (fill:red) and (not (x:y)){*{}}|@layer a,b;|@layer b.c{*{}}|@layer{.a{}}|@namespace s url(a);|\
    @scope (g){*{}}|@property --a{}|@font-face{font-family:a;}|@keyframes a{to{}}|@charset 'utf-8';|<!--|-->";

pub const ELEMENTS: &str = r##"<rect class="a" x="1.5" y="2" width="11" height="9" rx="1" style=";"/>
<circle id="b" cx="8" cy="7" r="5.5" stroke="blue" style=";"/>
<path d="M1 1C20 3 -4 9 14 15Q2 20 3 4L15 2.5 8 8z" stroke="red" style=";"/>
<polyline points="1 14 8 1 15 14 0.5 5" fill="none" stroke="green" stroke-width="2" style=";"/>
<g class="a" transform="rotate(10 8 8)" style=";"><ellipse cx="5" cy="9" rx="7" ry="2"/><path d="M0 0 9 3 4 12"/></g>
<use href="#b" x="2" y="-1" style=";"/>
<svg x="2" width="9" height="12" viewBox="0 0 4 3" preserveAspectRatio="xMinYMax slice" style=";"><path d="M0 0h4v3z"/></svg>
<radialGradient id="r" fx="0.2" fr="0.1" r="0.4" spreadMethod="reflect" gradientTransform="skewX(9)"><stop offset="0.3"/><stop offset="0.9" stop-color="gold" style=";"/></radialGradient><path d="M0 0h15v13H2z" fill="url(#r)"/>
<linearGradient id="s" href="#l" gradientUnits="userSpaceOnUse" x1="1" x2="4" y2="2" spreadMethod="repeat"/><path d="M0 3h16v9z" fill="url(#s)"/>
<pattern id="p" width="0.3" height="0.2" patternTransform="rotate(20)"><circle r="2" style=";"/></pattern><path d="M1 1h14v14z" fill="url(#p)"/>
<filter id="f" x="-0.1" width="1.2"><feOffset dx="1"/><feGaussianBlur stdDeviation="0.5"/></filter>
<image href="a.png" x="1" y="2" width="9" height="7" transform="skewY(5)" style=";"/>
<text x="1" y="9" font-size="7" style=";">a<tspan dy="2" style=";">b</tspan></text>"##;

pub struct Drawing(Project);

impl Drawing {
    pub fn new() -> Self {
        let project = Project::new();
        project.png("a.png", &deckle_tests::pictures::noise(3, 2, 0)).config(
            "[[sprites]]\nfiles = 'b.svg'\nwidth = 20\nheight = 16\n[[sprites]]\nfiles = 'a.png'\nignore = true",
        );
        Self(project)
    }

    fn draw(&self, sheets: [&str; 2], elements: &str) -> Option<RgbaImage> {
        let body = format!("<defs>{}{DEFINITIONS}</defs>{elements}{}", sheets.concat(), OTHER[1]);
        self.0.file("b.svg", deckle_tests::svg::svg(16, 16, &body));
        built(&self.0).ok().map(|_| self.0.picture("b", 0))
    }
}

impl Target for Drawing {
    fn run(&self, input: &[u8]) -> bool {
        let Some((sheet, elements)) = str::from_utf8(input).ok().and_then(|input| input.split_once(MARK))
        else {
            return false;
        };
        let inline = format!("<style>{}\n</style>", sheet.replace('&', "&amp;").replace('<', "&lt;"));
        let Some(picture) = self.draw([OTHER[0], &inline], elements) else { return false };
        if input.len().is_multiple_of(4) {
            self.0.file("c.css", format!("\u{feff}{sheet}\n"));
            let linked = self.draw(["<style>@import 'c.css';</style>", OTHER[0]], elements);
            assert!(linked == Some(picture), "the sheet gives another picture from a file, before another");
        }
        true
    }

    fn seeds(&self) -> Vec<Vec<u8>> {
        let (mut rules, mut elements) = (RULES.split('|').cycle(), ELEMENTS.lines().cycle());
        let seed = |declaration| {
            let (rule, element) = (rules.next().unwrap(), elements.next().unwrap());
            format!("{rule}*{{{declaration};}}{MARK}{element}").into_bytes()
        };
        DECLARATIONS.split(';').map(seed).collect()
    }

    fn words(&self) -> Vec<Vec<u8>> {
        crate::words_in(
            &[DECLARATIONS, RULES, ELEMENTS].concat().into_bytes(),
            "/* */ \\ ' url( @import !important",
        )
    }
}
