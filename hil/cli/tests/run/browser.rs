//! `--html` in a real browser, driven through WebDriver: Chromium, or Firefox if `MINO_FIREFOX` is set.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::process::Command;

use base64::Engine;
use mino_panel::Picture;
use serde_json::{Value, json};

use crate::common::{Desk, Running, wait_until};
use crate::reports::AWKWARD_NAME;

pub(crate) struct Browser {
    port: u16,
    session: String,
    is_firefox: bool,
    _driver: Running,
}

impl Browser {
    pub(crate) fn open(page: &Path) -> Self {
        let is_firefox = std::env::var_os("MINO_FIREFOX").is_some();
        // No name resolves in either, so nothing leaves the machine.
        let (command, started, mut wanted): (&[_], _, _) = if is_firefox {
            let options = json!({
                "args": ["--headless", "--width=1100", "--height=1200"],
                "prefs": { "network.dns.disabled": true, "ui.useOverlayScrollbars": 1 },
            });
            let command = &["geckodriver", "--port=0", "--websocket-port=0"];
            (command, "Listening on 127.0.0.1:", json!({ "moz:firefoxOptions": options }))
        } else {
            // CI runs as root, where Chromium has no sandbox.
            let flags = [
                "--headless",
                "--no-sandbox",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--window-size=1100,1200",
            ];
            let wanted = json!({ "goog:chromeOptions": { "args": flags } });
            (&["chromedriver", "--port=0"], "started successfully on port ", wanted)
        };
        let mut driver = Running::start(Command::new(command[0]).args(&command[1..]));
        driver.wait_for(started);
        let output = driver.output();
        let port = output.split_once(started).unwrap().1.split(['.', '\n']).next().unwrap().parse().unwrap();
        let mut browser = Self { port, session: String::new(), is_firefox, _driver: driver };
        wanted["timeouts"] = json!({ "script": 600_000 });
        let session = browser.call("POST", "", &json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session =
            format!("/{}", session["sessionId"].as_str().unwrap_or_else(|| panic!("{session}")));
        browser.call("POST", "/url", &json!({ "url": format!("file://{}", page.display()) }));
        browser
    }

    /// Makes the window that of a phone, and loads the page again.
    pub(crate) fn become_phone(&self) {
        if self.is_firefox {
            // Its window cannot be made so narrow, but a frame can.
            self.evaluate(
                "document.body.innerHTML = `<iframe src='${location}?' width=390 height=844 style='border: 0'>`",
            );
            self.call("POST", "/frame", &json!({ "id": 0 }));
            return;
        }
        let size = json!({ "width": 390, "height": 844, "deviceScaleFactor": 1, "mobile": true });
        self.devtools("Emulation.setDeviceMetricsOverride", size);
        self.devtools("Emulation.setTouchEmulationEnabled", json!({ "enabled": true }));
        self.call("POST", "/refresh", &json!({}));
    }

    fn devtools(&self, command: &str, parameters: Value) {
        self.call("POST", "/goog/cdp/execute", &json!({ "cmd": command, "params": parameters }));
    }

    fn call(&self, method: &str, path: &str, body: &Value) -> Value {
        let (mut stream, body) =
            (TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap(), body.to_string());
        let head = format!(
            "{method} /session{}{path} HTTP/1.1\r\nHost: localhost:{}\r\nContent-Length: {}",
            self.session,
            self.port,
            body.len()
        );
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut reader = BufReader::new(stream);
        let headers: Vec<String> =
            reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = headers
            .iter()
            .find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
        serde_json::from_reader::<_, Value>(reader.take(length.unwrap())).unwrap()["value"].take()
    }

    pub(crate) fn evaluate(&self, expression: &str) -> Value {
        self.call("POST", "/execute/sync", &json!({ "script": format!("return {expression}"), "args": [] }))
    }

    pub(crate) fn each(&self, selector: &str, property: &str) -> Value {
        self.evaluate(&format!("[...document.querySelectorAll('{selector}')].map(node => node.{property})"))
    }

    /// Types these keys wherever the focus is.
    pub(crate) fn type_keys(&self, keys: &str) {
        let strokes = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key })));
        self.act(json!({ "type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>() }));
    }

    /// Moves the mouse to a point of an element, given in shares of its size, and perhaps clicks.
    pub(crate) fn point_at(&self, selector: &str, [x, y]: [f64; 2], clicks: bool) {
        let place = self.evaluate(&format!(
            "(node => (node.scrollIntoView({{ block: 'nearest' }}), node.getBoundingClientRect()))(document.querySelector('{selector}'))"
        ));
        let along = |start: &str, size: &str, share: f64| {
            (place[start].as_f64().unwrap() + share * place[size].as_f64().unwrap()).round()
        };
        let mut moves =
            vec![json!({ "type": "pointerMove", "x": along("x", "width", x), "y": along("y", "height", y) })];
        moves.extend(
            ["pointerDown", "pointerUp"]
                .iter()
                .filter(|_| clicks)
                .map(|kind| json!({ "type": kind, "button": 0 })),
        );
        self.act(json!({ "type": "pointer", "id": "mouse", "actions": moves }));
    }

    pub(crate) fn act(&self, device: Value) {
        assert_eq!(self.call("POST", "/actions", &json!({ "actions": [device] })), Value::Null);
    }

    /// Drags the slider from its middle by `dx` pixels, and returns the screen's picture of it.
    fn drag_slider(&self, dx: i32) -> Picture {
        let slider = self.evaluate("document.querySelector('.stack')");
        let moves = json!([
            { "type": "pointerMove", "origin": slider, "x": 0, "y": 0 },
            { "type": "pointerDown", "button": 0 },
            { "type": "pointerMove", "origin": slider, "x": dx, "y": 0 },
            { "type": "pointerUp", "button": 0 },
        ]);
        self.act(json!({ "type": "pointer", "id": "mouse", "actions": moves }));
        let id = slider.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        let png = self.call("GET", &format!("/element/{id}/screenshot"), &json!({}));
        Picture::from_png(&base64::engine::general_purpose::STANDARD.decode(png.as_str().unwrap()).unwrap())
            .unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.call("DELETE", "", &json!({}));
    }
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn the_page_puts_failures_first_keeps_names_as_text_and_its_slider_works() {
    const EXPECTED: u32 = 0x00_ff_00;
    let desk = Desk::new();
    let mut stored = Picture::new(176, 220);
    stored.pixels_mut().fill(EXPECTED);
    desk.scenario("a", &["wait: 1s"]).write("snapshots/piece.snap.png", stored.to_png());
    desk.write("b.yaml", format!("{AWKWARD_NAME}\nsteps: [press: start, press: left, snapshot: piece]"));
    desk.run("run . --html r.html").expect(1, &[]);

    let browser = Browser::open(&desk.path("r.html"));
    assert_eq!(browser.evaluate("document.title"), "1 passed, 1 failed");
    assert_eq!(browser.each("details", "open"), json!([true, false]));
    assert!(browser.each("h2", "textContent")[0].as_str().unwrap().starts_with("../../<img src=x onerror="));
    assert_eq!(browser.each("img", "naturalWidth"), json!([176, 176, 176]));
    assert_eq!(browser.evaluate("performance.getEntriesByType('resource').length"), 0);
    assert_eq!(browser.each("tr.bad .text", "textContent"), json!(["snapshot: piece"]));
    assert_eq!(browser.each("svg .bar", "tagName").as_array().unwrap().len(), 2);

    let expected_share = |dx| {
        let seen = browser.drag_slider(dx);
        100 * seen.pixels().iter().filter(|&&pixel| pixel == EXPECTED).count() / seen.pixels().len()
    };
    // Towards the words "show expected", and away.
    let shares = [expected_share(-120), expected_share(120)];
    assert!((75..90).contains(&shares[0]) && (10..20).contains(&shares[1]), "{shares:?}");
    browser.point_at(".slider button", [0.5, 0.5], true);
    assert_eq!(browser.each(".stack input", "value"), json!(["0"]));
    assert_eq!(browser.each(".stack b", "textContent"), json!(["actual", "expected"]));
}

/// Two failures: `a` of the right size, and `b` against a smaller picture.
fn two_failures() -> Desk {
    let desk = Desk::new();
    desk.write("snapshots/a.snap.png", Picture::new(176, 220).to_png());
    desk.write("snapshots/my b.snap.png", Picture::new(90, 40).to_png());
    desk.scenario("a", &["press: [start, left, right]", "snapshot: a"]).scenario("b", &["snapshot: my b"]);
    desk.run("run . --html r.html").expect(1, &[]);
    desk
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn failures_are_listed_at_the_top_and_pictures_of_two_sizes_stand_side_by_side() {
    let desk = two_failures();
    let browser = Browser::open(&desk.path("r.html"));
    assert_eq!(browser.each("header .failures a", "textContent"), json!(["a", "b"]));
    browser.point_at(".failures li + li a", [0.5, 0.5], true);
    assert_eq!(browser.each(":target .large img", "alt"), json!(["expected", "actual", "difference"]));
    assert_eq!(browser.each(":target .stack", "tagName"), json!([]));
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_phone_shows_everything_whole_and_legible() {
    let desk = two_failures();
    let browser = Browser::open(&desk.path("r.html"));
    browser.become_phone();
    wait_until("the timelines", || browser.each(".where", "tagName").as_array().unwrap().len() == 2);
    let sides = |selector: &str, side: &str| -> Vec<f64> {
        serde_json::from_value(browser.each(selector, &format!("getBoundingClientRect().{side}"))).unwrap()
    };
    let least = |selector, side| sides(selector, side).into_iter().reduce(f64::min).unwrap();
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth"), 390);
    assert!(sides("img, canvas, svg text", "right").iter().all(|&right| right <= 390.0));
    assert!(least(".steps td.text", "width") > 300.0 && least("svg text", "height") >= 12.0);
    assert!(least(".buttons button", "width") >= 44.0 && least(".buttons button", "height") >= 44.0);
    assert!(least("svg text", "left") >= 0.0);

    browser.evaluate("document.querySelector('.stack').scrollIntoView({ block: 'center' })");
    let swipe = |x: i32, y: i32| {
        let moves = json!([
            { "type": "pointerMove", "x": 100, "y": 422 },
            { "type": "pointerDown", "button": 0 },
            { "type": "pointerMove", "x": 100 + x, "y": 422 + y, "duration": 200 },
            { "type": "pointerUp", "button": 0 },
        ]);
        let finger = json!({ "pointerType": "touch" });
        browser.act(json!({ "type": "pointer", "id": "finger", "parameters": finger, "actions": moves }));
        browser.each(".stack input", "valueAsNumber")[0].as_u64().unwrap()
    };
    let cut = swipe(200, 0);
    assert!(cut > 70, "{cut}");
    assert_eq!(swipe(0, -100), cut, "scrolling moved the divider");
}

#[test]
#[cfg(unix)]
#[ignore = "needs chromium and chromedriver"]
fn the_review_page_gives_each_picture_its_commands() {
    let desk = two_failures();
    desk.run("review").expect(0, &[]);
    let commands = Browser::open(&desk.path("mino-out/review.html")).each(".commands code", "textContent");
    for (index, result) in [(1, "rejected a"), (2, "accepted my b")] {
        let command = commands[index].as_str().unwrap();
        Running::start(desk.command("sh", "-c").arg(command)).finish().expect(0, &[result]);
    }
    assert!(desk.read("mino-out/review.html").contains("<h1>0 pictures pending"));
}
