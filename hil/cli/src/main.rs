//! The bench program: runs scenarios on the emulator and on boards.

fn main() -> std::process::ExitCode {
    mino_runner::main(mino_handheld::device())
}
