//! One test for each scenario.

fn main() -> std::process::ExitCode {
    mino_scenario::test_folder(&dice::device(), "scenarios")
}
