//! Who else has a port open. Only Linux tells.

use std::fmt;
use std::fs;
use std::path::Path;

use mino_scenario::printable;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Holder {
    pub(crate) name: String,
    pid: u32,
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (process {})", self.name, self.pid)
    }
}

/// The other processes that have `device` open, as far as this user may look.
pub(crate) fn holders(device: &Path) -> Vec<Holder> {
    let (Ok(device), Ok(processes)) = (device.canonicalize(), fs::read_dir("/proc")) else {
        return Vec::new();
    };
    let holder = |process: fs::DirEntry| {
        let pid = process.file_name().to_str()?.parse().ok().filter(|&pid| pid != std::process::id())?;
        let name = || fs::read_to_string(process.path().join("comm")).ok();
        holds(&process.path(), &device)
            .then(name)?
            .map(|name| Holder { name: printable(name.trim()).into(), pid })
    };
    processes.flatten().filter_map(holder).collect()
}

fn holds(process: &Path, device: &Path) -> bool {
    let files = fs::read_dir(process.join("fd")).into_iter().flatten().flatten();
    let open: Vec<_> = files.filter_map(|file| fs::read_link(file.path()).ok()).collect();
    // The program behind a pty keeps both of its ends open. It is the board, not a rival.
    let is_the_board = device.starts_with("/dev/pts") && open.iter().any(|path| path.ends_with("ptmx"));
    !is_the_board && open.iter().any(|path| path == device)
}
