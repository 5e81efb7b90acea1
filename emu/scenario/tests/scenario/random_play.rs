//! The steps that `explore` draws from a device's controls.

use std::collections::BTreeSet;

use mino_panel::{Check, Profile};
use mino_parts::{CardFormat, Network, SdCard};
use mino_scenario::{Action, Emulator, RunOptions, Scenario, Status, Watcher};
use mino_sim::{Device, Event, EventKind, Hardware};

/// The entries of the steps that reached their parts.
#[derive(Default)]
struct Settings(BTreeSet<String>);

impl Watcher for Settings {
    fn event(&mut self, event: &Event) {
        if let EventKind::Step(_, entries) = &event.kind {
            self.0.extend(entries.iter().map(|(key, value)| format!("{key}: {value}")));
        }
    }
}

#[test]
fn they_drop_the_network_and_pull_the_card_and_bring_both_back() {
    let card = SdCard::new(16, CardFormat::Mbr, None).unwrap();
    let hardware = Hardware::new(Profile::builtin("st7789").unwrap())
        .part("card", move |_| card.clone())
        .part("network", |_| Network::new());
    let device = Device::polled("idle", hardware, |_| |_| None);
    let controls = device.controls();
    let step = |(seed, control): (u64, &mino_sim::Control)| {
        Some(Action::Part { name: control.step.clone(), arguments: control.random(seed)? })
    };
    let steps: Vec<_> = (0..200).zip(controls.iter().cycle()).filter_map(step).collect();
    let text = Scenario::compose("random", 0, &[Check::CutNeverCame], &steps);

    let (scenario, mut settings) =
        (Scenario::parse("a.yaml", &text, &controls).unwrap(), Settings::default());
    let report = scenario.run(&mut Emulator::new(&device), &RunOptions::default(), &mut settings);
    assert_eq!(report.status(), Status::Passed, "{:?}", report.failures);
    for setting in ["card: out", "card: in", "network: down", "network: up"] {
        assert!(settings.0.contains(setting), "{setting}");
    }
}
