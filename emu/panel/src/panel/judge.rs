//! The checks that the panel makes for every controller.

use crate::cause::Diagnosis;
use crate::diagnose;
use crate::{Cause, Check, Hint, Panel, Rotation, Start};

impl Panel {
    #[cold]
    pub(super) fn judge_spi(&mut self) {
        self.spi_judged = true;
        let Some(spi) = self.spi else { return };
        if let Some(most) = self.limits.clock_hz.filter(|most| spi.hz > most.value) {
            let [actual, limit] = [spi.hz, most.value].map(|hz| f64::from(hz / 1_000) / 1e3);
            let detail = format_args!("the clock runs at {actual} MHz, and the limit is {limit} MHz");
            self.chip.report_from(Check::ClockTooFast, most.source, detail);
        }
        if let Some(source) = self.limits.rising_edge.filter(|_| !spi.samples_on_rising_edge()) {
            let detail =
                format_args!("in mode {} data changes on the rising edge, just as it is read", spi.mode);
            self.chip.report_from(Check::SpiMode, source, detail);
        }
    }

    /// Looks for the reason for unknown commands.
    pub(super) fn judge_commands(&mut self) {
        if self.chip.findings.count(Check::UnknownCommand) > 0
            && let Some(part) = self.profile.part().filter(|_| !self.is_mistaken)
            && let Some((other, telling)) = part.mistaken_for(|command| self.chip.has_had(command))
        {
            let telling: Vec<_> = telling.iter().map(|command| format!("{command:02X}h")).collect();
            let evidence = format!(
                "{} are commands for another controller, the {other}, and this module has the {}",
                telling.join(", "),
                part.name()
            );
            let (check, earlier) = (Check::OtherController, self.chip.suspicion.take());
            self.chip.report_cause(check, check.source(), Diagnosis::new(Cause::OtherController, evidence));
            // A related chip's driver often works, so what was seen of the drawing itself explains more.
            self.chip.suspicion = earlier.or(self.chip.suspicion.take());
            self.is_mistaken = true;
        }
    }

    /// Judges what can be told only once pixels have been written.
    pub(super) fn judge_drawing(&mut self) {
        // A refresh can put memory on show without any change to the scan.
        self.may_show_unwritten |= self.profile.glass().paper.is_some();
        if let Some(source) = self.limits.idle_high_without_cs
            && self.spi.is_some_and(|spi| spi.mode == 0)
            && !std::mem::replace(&mut self.cs_is_driven, true)
        {
            let detail =
                format_args!("the clock idles low (mode 0), in which some modules with no CS stay dark");
            let diagnosis = Diagnosis::new(
                Cause::ChipSelectTiedLow,
                "CS never rises: it is tied low, or was not recorded",
            );
            self.chip.report_diagnosed(Check::SpiMode, source, detail, Some(diagnosis));
        }
        if !self.hinted {
            let suiting =
                self.controller.order().and_then(|order| Rotation::suiting(order, self.profile.glass()));
            self.hint = suiting.filter(|&rotation| rotation != Rotation::Deg0).map(Hint::Rotation);
            self.hinted = self.hint.is_some();
        }
    }

    pub(super) fn judge_unwritten(&mut self) {
        // After a warm start they were written, only not in our sight.
        if self.start != Start::Warm
            && let Some((count, bounds)) = self.view.unwritten(&self.chip.memory)
        {
            let (check, diagnosis) = (Check::UnwrittenPixels, self.explain_unwritten());
            let detail = format_args!("{count} visible pixels, within {bounds}, have never been written");
            self.chip.report_diagnosed(check, check.source(), detail, diagnosis);
        }
    }

    /// One slip of D/C or of a control byte only warns, unless no pixel ever arrives after it.
    pub(super) fn judge_slip(&mut self) {
        let is_slip = |it: &Diagnosis| matches!(it.cause, Cause::DataCommandLine | Cause::ControlByte);
        let is_excused = self.drawn || self.chip.memory.is_in_run() || self.chip.is_losing_power;
        if let Some(slip) = self.chip.suspicion.clone().filter(|it| is_slip(it) && !is_excused) {
            let (check, detail) = (Check::DataOrCommand, format_args!("no pixel has reached the glass"));
            self.chip.report_diagnosed(check, check.source(), detail, Some(slip));
        }
    }

    /// Drivers switch the display on before they clear it, so this can be told only at the end.
    pub(super) fn judge_never_drawn(&mut self) {
        let shows_memory = self.blank().is_none() && !self.controller.scan().all_lit;
        let is_excused = self.start == Start::Warm || self.chip.is_losing_power;
        if !shows_memory || is_excused || self.shows_drawing() || self.profile.glass().paper.is_some() {
            return;
        }
        // Black would pass for a screen that had been cleared.
        if std::mem::take(&mut self.view.hides_unwritten) {
            self.chip.memory.forget(self.profile.is_monochrome());
            self.view.repaint(&self.chip.memory, true);
        }
        let (check, diagnosis) = (Check::UnwrittenPixels, self.chip.suspicion.clone());
        let detail = format_args!("the display is on and has never been drawn to, so the glass shows noise");
        self.chip.report_diagnosed(check, check.source(), detail, diagnosis);
    }

    fn explain_unwritten(&self) -> Option<Diagnosis> {
        let glass = self.profile.glass();
        // E-paper's ink starts out written, so where it is says nothing about the drawing.
        let by_place =
            || glass.paper.is_none().then(|| diagnose::unwritten(&self.chip.memory, glass)).flatten();
        self.chip.suspicion.clone().or_else(by_place)
    }
}
