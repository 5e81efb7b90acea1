//! The window, and the whole `mino-hil` command line, for this firmware.

fn main() -> std::process::ExitCode {
    mino::main(dimmer::device())
}
