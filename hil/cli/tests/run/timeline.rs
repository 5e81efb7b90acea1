//! The page's timeline, in a real browser.

use std::fs;

use base64::Engine;
use mino_panel::Picture;
use serde_json::json;

use crate::browser::Browser;
use crate::common::{Desk, repository, wait_until};

// WebDriver's codes for keys.
const TAB: char = '\u{e004}';
const ENTER: char = '\u{e007}';
const ESCAPE: char = '\u{e00c}';
const END: char = '\u{e010}';
const HOME: char = '\u{e011}';
const LEFT: char = '\u{e012}';
const UP: char = '\u{e013}';
const RIGHT: char = '\u{e014}';
const DOWN: char = '\u{e015}';

struct Page(Browser);

impl Page {
    fn open(desk: &Desk) -> Self {
        let page = Self(Browser::open(&desk.path("r.html")));
        assert_ne!(page.0.each(".timeline", "tagName"), json!([]));
        page.0.evaluate("document.querySelector('details').open = true");
        wait_until("the timeline", || !page.text(".where").is_empty());
        page.0.evaluate("document.querySelector('.scrubber').focus()");
        page
    }

    fn press(&self, keys: &[char]) -> &Self {
        self.0.type_keys(&String::from_iter(keys));
        self
    }

    fn text(&self, selector: &str) -> String {
        let texts = self.0.each(selector, "textContent");
        texts.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect::<Vec<_>>().join(" | ")
    }

    fn glass(&self) -> Picture {
        let url = self.0.evaluate("document.querySelector('.pixels').toDataURL()");
        let png = base64::engine::general_purpose::STANDARD
            .decode(url.as_str().unwrap().split_once(',').unwrap().1);
        Picture::from_png(&png.unwrap()).unwrap()
    }
}

fn saved(desk: &Desk, name: &str) -> Picture {
    Picture::from_png(&fs::read(desk.path(&format!("mino-out/{name}.png"))).unwrap()).unwrap()
}

fn steps_through_a_failure(flags: &str) {
    let desk = Desk::new();
    let steps = [
        "screenshot: title",
        "press: start",
        "screenshot: begun",
        "hold: left",
        "wait: 30ms",
        "screenshot: moved",
        r#"expect: { screen: "</script><img src=x>" }"#,
    ];
    desk.scenario("a", &steps).run(&format!("run . --html r.html {flags}")).expect(1, &[]);
    let [title, begun, moved] = ["title", "begun", "moved"].map(|name| saved(&desk, name));

    let page = Page::open(&desk);
    assert!(page.glass() == moved && begun != moved);
    assert!(page.text(".detail").ends_with("</script><img src=x>"), "{}", page.text(".detail"));
    assert_eq!(page.text(".state .held"), "left held");
    assert!(page.text(".state span").contains("screen playing"));

    assert!(page.press(&[LEFT]).glass() == begun);
    assert_eq!([page.text(".state .held"), page.text(".detail")], ["", ""]);
    assert_eq!(page.text(".row.now span"), "start released");
    assert!(page.press(&[HOME]).glass() == title);
    assert!(page.text(".state span").contains("screen title"));
    assert!(page.press(&[DOWN, DOWN, DOWN, UP]).glass() == begun);
    assert_eq!(page.text(".row.step.in-step span"), "press: start");
    page.0.point_at(".scrubber", [0.01, 0.5], true);
    assert!(page.glass() == title);
    page.press(&[' ']);
    wait_until("the end of the play", || !page.text(".detail").is_empty());

    let index = begun.pixels().iter().zip(moved.pixels()).position(|(was, is)| was != is).unwrap();
    let (x, y) = (index % 176, index / 176);
    page.0.point_at(".glass", [(x as f64 + 0.25) / 176.0, (y as f64 + 0.25) / 220.0], true);
    let told = page.text(".pixel > div");
    assert!(
        told.starts_with(&format!("({x}, {y}) #{:06x} unpin | frame 2 at 0.", moved.pixels()[index])),
        "{told}"
    );
    assert!(told.contains("hold: left") || told.contains("wait: 30ms"), "{told}");
    assert!(told.contains("| 22h "), "{told}");

    page.0.point_at(".pixel .to-frame", [0.5, 0.5], true);
    assert!(page.press(&[LEFT]).text(".where").starts_with("frame 1 "), "stepping goes on after the link");
    page.0.point_at(".marks .failure", [0.5, 0.5], true);
    assert_ne!(page.text(".detail"), "");

    // From the first frame, by the keyboard alone: past the buttons to the picture.
    let buttons = page.0.each(".transport button:not([hidden])", "tagName").as_array().unwrap().len();
    page.0.evaluate("document.querySelector('.scrubber').focus()");
    page.press(&[HOME]).press(&vec![TAB; buttons + 1]).press(&[RIGHT, DOWN]);
    assert!(page.text(".pixel > div").starts_with(&format!("({}, {})", x + 1, y + 1)));
    assert!(page.text(".pixel > div").contains("| the boot |"));
    page.press(&['f']);
    let frame = page.text(".pixel .to-frame");
    assert!(page.press(&[ENTER]).text(".where").starts_with(&frame) && frame.starts_with("frame "));
    assert!(page.press(&[ESCAPE]).text(".pixel").starts_with("Point at a pixel"));
    assert_eq!(page.0.evaluate("performance.getEntriesByType('resource').length"), json!(0));
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn keys_and_the_mouse_step_through_a_failure_on_the_emulator() {
    steps_through_a_failure("");
}

#[test]
#[cfg(unix)]
#[ignore = "needs chromium and chromedriver"]
fn a_board_gives_the_same_timeline() {
    let board = crate::common::Served::start("");
    steps_through_a_failure(&format!("--target serial:{}", board.port));
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn the_whole_reference_game_fits_in_five_megabytes() {
    let desk = Desk::new();
    let game = fs::read_to_string(repository().join("snapshots/scenarios/reference-game.yaml")).unwrap();
    desk.write(
        "a.yaml",
        game.replace("snapshot: reference-game", "screenshot: end\n  - expect: { lines: 0 }"),
    );
    let outcome = desk.run("run . --html r.html").expect(1, &["`lines` is 150"]);
    assert!(fs::metadata(desk.path("r.html")).unwrap().len() < 5_000_000);

    let page = Page::open(&desk);
    assert_eq!(page.text(".left-out"), "");
    let frames = outcome.scenarios()[0]["frames"].as_u64().unwrap();
    assert!(page.text(".where").replace(',', "").starts_with(&format!("frame {frames} of {frames} ")));
    assert!(page.press(&[HOME, END]).glass() == saved(&desk, "end"));

    // Some of these frames are the last of a reel.
    page.0.point_at(".shows-flicker", [0.5, 0.5], true);
    let counts =
        page.0.evaluate(&format!("({EACH_FRAME})(name => document.querySelector(`.timeline .${{name}}`))"));
    let counts: Vec<(u64, u64, f64)> =
        serde_json::from_value(counts.clone()).unwrap_or_else(|_| panic!("{counts}"));
    assert!(counts.len() as u64 > frames && counts.iter().any(|&(stated, ..)| stated > 0));
    for (frame, &(stated, tinted, top)) in counts.iter().enumerate() {
        assert_eq!((tinted, top), (stated, counts[0].2), "frame {frame}");
    }

    for _ in 0..3 {
        assert!(page.press(&['n']).text(".cost").ends_with("flickered"));
    }
    for nth in [1, 5, 9] {
        page.press(&[HOME])
            .0
            .evaluate(&format!("document.querySelectorAll('.marks .flicker')[{nth}].id = 'm{nth}'"));
        page.0.point_at(&format!("#m{nth}"), [0.5, 0.5], true);
        assert!(page.text(".cost").ends_with("flickered"));
    }
}

/// For each frame: the pixels that are said to flicker, those that are tinted, and where the picture stands.
const EACH_FRAME: &str = "part => Array.from({ length: +part('scrubber').max + 1 }, (_, index) => {
    part('scrubber').value = index;
    part('scrubber').dispatchEvent(new Event('input'));
    const stated = part('cost').textContent.replaceAll(',', '').match(/(\\d+) pixels? flickered/)?.[1] ?? 0;
    const tint = part('tint').getContext('2d').getImageData(0, 0, 176, 220).data;
    let tinted = 0;
    for (let at = 3; at < tint.length; at += 4) if (tint[at]) tinted++;
    return [+stated, tinted, part('glass').getBoundingClientRect().top + scrollY];
})";

#[test]
#[ignore = "needs chromium and chromedriver"]
fn keys_need_no_focus_and_a_row_can_be_chosen_during_play() {
    let desk = Desk::new();
    desk.scenario("a", &["press: start", "wait: 1min", "expect: { lines: 9 }"])
        .run("run . --html r.html")
        .expect(1, &[]);
    let page = Page::open(&desk);
    page.0.point_at("[data-key=Home]", [0.5, 0.5], true);
    page.press(&[' ']);
    assert_eq!(page.0.each(".play", "ariaPressed"), json!(["true"]), "Space repeated the button");
    page.0.point_at(".row.step", [0.5, 0.5], true);
    assert_eq!(page.text(".row.step.in-step span, .row.step.now span"), "press: start");
    assert_eq!(page.0.each(".play", "ariaPressed"), json!(["false"]));

    page.0.evaluate("document.activeElement.blur()");
    assert_ne!(page.press(&['f']).text(".detail"), "");
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_page_with_too_much_to_show_keeps_the_end_and_says_what_it_leaves_out() {
    let desk = Desk::new();
    // With so many scenarios, each that passes gets little room.
    (0..240).for_each(|number| _ = desk.scenario(&format!("b{number}"), &["wait: 1ms"]));
    desk.scenario(
        "a",
        &["repeat: { times: 40, steps: [press: [start, left, up], power-cycle] }", "screenshot: end"],
    );
    desk.run("run . --html r.html").expect(0, &[]);

    let page = Page::open(&desk);
    assert!(page.text(".left-out").contains("frames from 0.000 s to "), "{}", page.text(".left-out"));
    assert!(page.glass() == saved(&desk, "end"));
    page.press(&[HOME]);
    assert_eq!(page.text(".row.gap span"), "earlier frames are left out");
}
