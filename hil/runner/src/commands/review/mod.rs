//! `review`: look at pending pictures, and accept or reject them.

mod preview;

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use console::{Key, Term, style};
use mino_scenario::{Fault, Shot, Snapshots, files, printable, unknown};

use crate::project::program;
use crate::report::html;
use crate::terminal::{self, counted, shown};

const EXAMPLES: &str = "\
Examples:
  mino-hil review                           show each pending picture; in a terminal, ask about it
  mino-hil review --accept title paused
  mino-hil review scenarios --accept-all";

/// Shows pending pictures beside the stored ones, and accepts or rejects them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Folders to search for pending pictures, or scenario files whose own pictures are meant
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Store the pending pictures of these names
    #[arg(long, value_name = "NAME", num_args = 1..)]
    accept: Vec<String>,
    /// Delete the pending pictures of these names
    #[arg(long, value_name = "NAME", num_args = 1..)]
    reject: Vec<String>,
    /// Store every pending picture that is not rejected
    #[arg(long, conflicts_with = "accept")]
    accept_all: bool,
    /// Where review.html goes
    #[arg(long, value_name = "DIR", default_value = super::DEFAULT_OUT)]
    out: PathBuf,
}

type Pending = (Snapshots, Shot);

#[derive(Clone, Copy)]
enum Decision {
    Accept,
    Reject,
}

pub(crate) fn run(args: &Args) -> Result<(), Fault> {
    let mut pending = Vec::new();
    for path in &args.paths {
        pending.extend(Snapshots::pending_under(path)?);
    }
    // Paths may overlap.
    let mut seen = BTreeSet::new();
    pending
        .retain(|(snapshots, shot)| seen.insert((snapshots.folder().canonicalize().ok(), shot.name.clone())));
    if let Some(name) = args.accept.iter().find(|name| args.reject.contains(name)) {
        return Err(Fault::Input(format!("`{name}` is both accepted and rejected")));
    }
    // Every name is looked up before anything changes.
    let mut decisions = vec![args.accept_all.then_some(Decision::Accept); pending.len()];
    for (names, decision) in [(&args.accept, Decision::Accept), (&args.reject, Decision::Reject)] {
        for name in names {
            decisions[position(name, &pending)?] = Some(decision);
        }
    }
    if pending.is_empty() {
        terminal::say("no pictures are pending");
        return Ok(());
    }
    if decisions.iter().all(Option::is_none) {
        return show(args, &pending);
    }
    pending
        .iter()
        .zip(decisions)
        .filter_map(|(one, decision)| Some((one, decision?)))
        .try_for_each(|(one, decision)| decide(one, decision))
}

fn position(name: &str, pending: &[Pending]) -> Result<usize, Fault> {
    let found: Vec<usize> = (0..pending.len()).filter(|&index| pending[index].1.name == name).collect();
    match found[..] {
        [only] => Ok(only),
        [] => Err(Fault::Input(unknown(
            "pending picture",
            name,
            pending.iter().map(|(_, shot)| shot.name.as_str()),
        ))),
        _ => {
            let folders: Vec<_> = found.iter().map(|&index| shown(pending[index].0.folder())).collect();
            Err(Fault::Input(format!(
                "`{name}` is pending in {}; name one of those folders",
                folders.join(" and ")
            )))
        }
    }
}

fn decide((snapshots, shot): &Pending, decision: Decision) -> Result<(), Fault> {
    let verb = match decision {
        Decision::Accept => snapshots.store(&shot.name, &shot.png).map(|()| "accepted"),
        Decision::Reject => snapshots.reject(&shot.name).map(|()| "rejected"),
    }?;
    terminal::say(format!("{verb} {}", printable(&shot.name)));
    Ok(())
}

fn show(args: &Args, pending: &[Pending]) -> Result<(), Fault> {
    let page = args.out.join("review.html");
    files::write(&page, html::KIND, html::review_page(pending).as_bytes())?;
    terminal::say(format!("{} pending; at full size in {}", counted(pending.len(), "picture"), shown(&page)));
    let term = Term::stdout();
    let asks = term.is_term() && io::stdin().is_terminal();
    for one @ (snapshots, shot) in pending {
        terminal::say(format!("\n{}", style(printable(&shot.to_string())).bold()));
        let before = snapshots.accepted_path(&shot.name);
        terminal::say(format!("  before: {}", if before.exists() { shown(&before) } else { "none".into() }));
        terminal::say(format!("  after:  {}", shown(&snapshots.pending_path(&shot.name))));
        if asks && !ask(&term, one)? {
            break;
        }
    }
    if !asks {
        terminal::say(format!(
            "\nstore one with `{} review --accept NAME`, or all with --accept-all",
            program()
        ));
    }
    Ok(())
}

/// Returns whether to go on.
fn ask(term: &Term, one: &Pending) -> Result<bool, Fault> {
    if console::colors_enabled() {
        let (rows, columns) = term.size();
        terminal::say(preview::side_by_side(&one.1, columns.into(), usize::from(rows).saturating_sub(7)));
    }
    terminal::say("a accept, r reject, s skip, q quit");
    loop {
        match term.read_key() {
            Ok(Key::Char('a')) => return decide(one, Decision::Accept).map(|()| true),
            Ok(Key::Char('r')) => return decide(one, Decision::Reject).map(|()| true),
            Ok(Key::Char('s') | Key::Enter) => return Ok(true),
            Ok(Key::Char('q') | Key::Escape | Key::Unknown) | Err(_) => return Ok(false),
            Ok(_) => {}
        }
    }
}
