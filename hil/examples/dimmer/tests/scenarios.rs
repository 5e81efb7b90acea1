//! One test for each scenario.

fn main() -> std::process::ExitCode {
    mino::test_folder(&dimmer::device(), "scenarios")
}
