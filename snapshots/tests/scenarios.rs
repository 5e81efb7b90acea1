//! One test for each scenario, on the emulator.

fn main() -> std::process::ExitCode {
    mino_scenario::test_folder(&mino_handheld::device(), "scenarios")
}
