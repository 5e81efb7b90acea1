//! Writing an image to flash, in the helper process.

use std::collections::HashMap;

use mino_scenario::Fault;
use probe_rs::Session;
use probe_rs::flashing::{DownloadOptions, FlashError, FlashProgress, ProgressEvent, ProgressOperation};

use super::failure::explain;
use super::messages::{Progress, Reply, reply};
use crate::targets::elf::Segment;

/// Compares first, unless forced; erases, writes and verifies only if the chip holds something else.
pub(super) fn program(session: &mut Session, segments: &[Segment], force: bool) -> Result<Reply, Fault> {
    let mut loader = session.target().flash_loader();
    for segment in segments {
        loader.add_data(segment.address.into(), &segment.bytes).map_err(|error| {
            Fault::Input(format!("the image does not fit an {}: {}", session.target().name, explain(&error)))
        })?;
    }
    let failed = |error| Fault::Rig(format!("flashing failed: {}", explain(&error)));
    if !force {
        match loader.verify(session, &mut progress("Comparing")) {
            Ok(()) => return Ok(Reply::Unchanged),
            Err(FlashError::Verify) => {}
            Err(error) => return Err(failed(error)),
        }
    }
    let mut options = DownloadOptions::new();
    (options.verify, options.progress) = (true, progress("Verifying"));
    loader.commit(session, options).map(|()| Reply::Done).map_err(failed)
}

/// Passes progress on to the runner, which also takes it as a sign of life.
fn progress(reading_back: &'static str) -> FlashProgress<'static> {
    let stage = move |operation| match operation {
        ProgressOperation::Fill => "Reading",
        ProgressOperation::Erase => "Erasing",
        ProgressOperation::Program => "Writing",
        ProgressOperation::Verify => reading_back,
    };
    let mut stages = HashMap::<_, (u64, u64)>::new();
    FlashProgress::new(move |event| match event {
        ProgressEvent::AddProgressBar { operation, total } => {
            stages.entry(stage(operation)).or_default().1 += total.unwrap_or(0);
        }
        ProgressEvent::Progress { operation, size, .. } => {
            let (done, total) = stages.entry(stage(operation)).or_default();
            *done += size;
            let progress = Progress { stage: stage(operation).into(), done: *done, total: *total };
            // If the runner has gone, the helper is about to end anyway.
            let _ = reply(Ok(Reply::Progress(progress)));
        }
        _ => {}
    })
}
