//! The RP2040's real-time clock, without its alarm.

use std::marker::PhantomData;

use crate::shared::{Owned, calendar};

handlers!(InterruptHandler);
roles!(crate::Singleton => Instance[]);

plain! {
    pub enum DateTimeError { InvalidYear, InvalidMonth, InvalidDay, InvalidDayOfWeek(u8), InvalidHour, InvalidMinute, InvalidSecond }
    pub enum RtcError { InvalidDateTime(DateTimeError), NotRunning }
}

#[cfg(feature = "chrono")]
pub use chrono::{NaiveDateTime as DateTime, Weekday as DayOfWeek};
#[cfg(not(feature = "chrono"))]
pub use own::{DateTime, DayOfWeek};

#[cfg(not(feature = "chrono"))]
mod own {
    use chrono::{Datelike, NaiveDateTime, Timelike};

    use DayOfWeek::*;

    plain! {
        pub enum DayOfWeek { Sunday, Monday, Tuesday, Wednesday, Thursday, Friday, Saturday }
        pub struct DateTime { pub year: u16, pub month: u8, pub day: u8, pub day_of_week: DayOfWeek, pub hour: u8, pub minute: u8, pub second: u8 }
    }

    impl From<NaiveDateTime> for DateTime {
        fn from(at: NaiveDateTime) -> Self {
            let [month, day, hour, minute, second] =
                [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(|n| n as u8);
            let week = [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday];
            Self {
                year: at.year() as u16,
                month,
                day,
                day_of_week: week[at.weekday() as usize],
                hour,
                minute,
                second,
            }
        }
    }
}

pub struct Rtc<'d, T>(PhantomData<(&'d (), T)>);

impl<T: Instance> Rtc<'_, T> {
    pub fn new(_: impl Owned<It = T>, #[cfg(since = "0.9")] _: impl Sized) -> Self {
        Self(PhantomData)
    }

    pub fn is_running(&self) -> bool {
        calendar::now().is_some()
    }

    pub fn set_datetime(&mut self, at: DateTime) -> Result<(), RtcError> {
        #[cfg(not(feature = "chrono"))]
        let at = calendar::date(at.year, [at.month, at.day, at.hour, at.minute, at.second])
            .ok_or(RtcError::InvalidDateTime(DateTimeError::InvalidDay))?;
        calendar::set(at);
        Ok(())
    }

    #[allow(clippy::useless_conversion, reason = "it is needed without the feature `chrono`")]
    pub fn now(&self) -> Result<DateTime, RtcError> {
        calendar::now().map(Into::into).ok_or(RtcError::NotRunning)
    }
}
