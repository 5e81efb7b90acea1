//! The panel models on the simulated buses, under drivers that are broken on purpose.

mod broken_drivers;
mod sigrok;

use mino_sim::panel::Finding;
use mino_sim::{Event, EventKind};

fn findings(events: Vec<Event>) -> Vec<Finding> {
    let finding =
        |event: Event| if let EventKind::Finding(finding) = event.kind { Some(finding) } else { None };
    events.into_iter().filter_map(finding).collect()
}
