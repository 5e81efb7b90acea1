//! Boards behind names that outlast their ports, each with a power switch.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;

use rustix::process::Signal;

use crate::common::{Desk, Outcome, Running, Served, wait_until};

pub(crate) struct Bench {
    pub(crate) desk: Desk,
    boards: BTreeMap<String, Served>,
}

impl Bench {
    /// Starts each board with its arguments for `serve`, and writes `rig.toml` after `settings`.
    pub(crate) fn new(settings: &str, boards: &[(&str, &str)]) -> Self {
        let mut bench = Self { desk: Desk::new(), boards: BTreeMap::new() };
        let mut file = format!("version = 1\n{settings}\n");
        for (name, arguments) in boards {
            bench.plug_in(name, arguments);
            // Asks `tend` for a new board, and waits until it is there.
            let switch = format!("touch {name}.off; while [ -e {name}.off ]; do sleep 0.02; done");
            file += &format!(
                "[[board]]\nname = '{name}'\nserial = {{ path = './{name}.tty' }}\npower-cycle = ['sh', '-c', '{switch}']\n"
            );
        }
        bench.desk.write("rig.toml", file);
        bench
    }

    fn plug_in(&mut self, name: &str, arguments: &str) {
        let (board, link) = (Served::start(arguments), self.desk.path(&format!("{name}.tty")));
        let _ = fs::remove_file(&link);
        symlink(&board.port, link).unwrap();
        self.boards.insert(name.into(), board);
    }

    /// The name goes first, since another test may be given a dead board's port number at once.
    pub(crate) fn sabotage(&self, name: &str, signal: Signal) {
        fs::remove_file(self.desk.path(&format!("{name}.tty"))).unwrap();
        self.boards[name].process.signal(signal);
    }

    /// Works the power switches until the run ends. A board comes back healthy. `meddle` sees the output so far.
    pub(crate) fn tend(&mut self, mut running: Running, mut meddle: impl FnMut(&mut Self, &str)) -> Outcome {
        wait_until("the run to end", || {
            meddle(self, &running.output());
            for name in self.boards.keys().cloned().collect::<Vec<_>>() {
                let request = self.desk.path(&format!("{name}.off"));
                if request.exists() {
                    self.plug_in(&name, "");
                    fs::remove_file(request).unwrap();
                }
            }
            running.process.has_ended()
        });
        running.finish()
    }

    pub(crate) fn run(&mut self, arguments: &str) -> Outcome {
        self.tend(self.desk.start(&format!("run {arguments} --rig rig.toml")), |_, _| {})
    }
}
