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

    /// Judges what can be told only once pixels have been written.
    pub(super) fn judge_drawing(&mut self) {
        // A refresh can put memory on show without any change to the scan.
        self.may_show_unwritten |= self.profile.glass().paper.is_some();
        if let Some(source) = self.limits.idle_high_without_cs
            && self.spi.is_some_and(|spi| spi.mode == 0)
            && !std::mem::replace(&mut self.cs_is_driven, true)
        {
            let detail = format_args!(
                "CS stays low and the clock idles low (mode 0), in which some modules stay dark"
            );
            self.chip.add_finding(Check::SpiMode, source, Some(Cause::ChipSelectTiedLow), detail);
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

    fn explain_unwritten(&self) -> Option<Diagnosis> {
        self.chip.suspicion.clone().or_else(|| diagnose::unwritten(&self.chip.memory, self.profile.glass()))
    }
}
