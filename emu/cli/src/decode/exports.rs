//! The command log and the VCD, written as a capture is decoded and put in place once it has been.

use std::cell::RefCell;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;
use std::rc::Rc;

use mino_files::{Draft, Kind, WriteError};
use mino_panel::{Panel, VcdWriter};

pub(super) fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

pub(super) struct Exports<'a> {
    log: Option<Export<'a>>,
    vcd: Option<(Export<'a>, VcdWriter<Export<'a>>)>,
}

impl<'a> Exports<'a> {
    pub(super) fn start(log: Option<&'a Path>, vcd: Option<&'a Path>) -> Result<Self, WriteError> {
        let log = log.map(|path| Export::start(path, Kind::COMMAND_LOG)).transpose()?;
        let vcd = vcd.map(|path| Export::start(path, Kind::VCD)).transpose()?;
        Ok(Self { log, vcd: vcd.map(|export| (export.clone(), VcdWriter::new(export))) })
    }

    /// Takes what the panel has recorded.
    pub(super) fn save(&mut self, panel: &mut Panel) -> io::Result<()> {
        let trace = panel.take_trace();
        if let Some(log) = &mut self.log {
            log.write_all(trace.command_log().as_bytes())?;
            log.flush()?;
        }
        self.vcd.as_mut().map_or(Ok(()), |(_, writer)| writer.append(&trace))
    }

    pub(super) fn commit(self) -> io::Result<()> {
        if let Some((export, writer)) = self.vcd {
            writer.finish()?;
            export.commit()?;
        }
        self.log.map_or(Ok(()), Export::commit)
    }
}

/// One output. It is shared because a [`VcdWriter`] does not give its writer back.
#[derive(Clone)]
struct Export<'a> {
    path: &'a Path,
    sink: Rc<RefCell<Sink>>,
}

enum Sink {
    File(Draft),
    Stdout(BufWriter<io::Stdout>),
    Closed,
}

impl<'a> Export<'a> {
    fn start(path: &'a Path, kind: Kind) -> Result<Self, WriteError> {
        let sink = if is_stdout(path) {
            Sink::Stdout(BufWriter::new(io::stdout()))
        } else {
            Sink::File(Draft::new(path, kind)?)
        };
        Ok(Self { path, sink: Rc::new(RefCell::new(sink)) })
    }

    fn commit(self) -> io::Result<()> {
        match self.sink.replace(Sink::Closed) {
            Sink::File(draft) => Ok(draft.commit()?),
            Sink::Stdout(_) | Sink::Closed => Ok(()),
        }
    }

    fn with_sink(&self, action: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let mut sink = self.sink.borrow_mut();
        let outcome = match &mut *sink {
            Sink::File(draft) => action(draft),
            Sink::Stdout(stdout) => action(stdout),
            Sink::Closed => Ok(()),
        };
        match outcome {
            // A reader that has had enough, as `head` has, is no reason to give up the picture.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => *sink = Sink::Closed,
            outcome => outcome.map_err(|error| WriteError::new(self.path, error))?,
        }
        Ok(())
    }
}

impl Write for Export<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with_sink(|sink| sink.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with_sink(|sink| sink.flush())
    }
}
