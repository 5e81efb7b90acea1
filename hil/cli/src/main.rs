//! The bench program: runs scenarios on the emulator and on boards.

fn main() -> std::process::ExitCode {
    let mut project = mino_runner::Project::default();
    project.chip = Some("STM32F072RB");
    project.build_image = Some("firmware/build");
    project.install_renode = Some("hil/install-renode");
    // Building the whole workspace switches the runner's window on for this program too.
    project.help_by_default = true;
    mino_runner::main_for(mino_handheld::device(), project)
}
