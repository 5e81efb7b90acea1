//! The HAL's own PIO programs, each modelled by what it does.

/// Declares a program, which needs no loading here.
macro_rules! program {
    ($name:ident) => {
        use std::marker::PhantomData;

        use crate::pio::{Common, StateMachine};
        use crate::shared::{OwnedPin, chip};

        pub struct $name<'d, P>(PhantomData<(&'d (), P)>);

        impl<'d, P> $name<'d, P> {
            pub fn new(_: &mut Common<'d, P>) -> Self {
                Self(PhantomData)
            }
        }
    };
}

pub mod clock_divider {
    use fixed::types::{U24F8, U56F8};

    pub fn calculate_pio_clock_divider(hz: u32) -> U24F8 {
        U24F8::from_num(U56F8::from(crate::clocks::clk_sys_freq()) / u64::from(hz))
    }
}

/// Nothing is attached: samples take their time and go nowhere.
pub mod i2s {
    use mino_rt::sim::time::{Duration, Instant};

    program!(PioI2sOutProgram);

    pub struct PioI2sOut<'d, P, const S: usize> {
        bits_per_second: u64,
        is_running: bool,
        of: PhantomData<(&'d (), P)>,
    }

    impl<'d, P, const S: usize> PioI2sOut<'d, P, S> {
        pub fn new(
            _: &mut Common<'d, P>,
            _: StateMachine<'d, P, S>,
            _dma: impl Sized,
            #[cfg(since = "0.10")] _: impl Sized,
            _data: impl OwnedPin,
            _bit_clock: impl OwnedPin,
            _word_clock: impl OwnedPin,
            sample_rate: u32,
            bit_depth: u32,
            #[cfg(not(since = "0.5"))] channels: u32,
            _: &PioI2sOutProgram<'d, P>,
        ) -> Self {
            #[cfg(since = "0.5")]
            let channels = 2_u32;
            chip::unmodelled("I2S");
            let bits_per_second = [sample_rate, bit_depth, channels].map(u64::from).iter().product();
            Self { bits_per_second, is_running: cfg!(not(since = "0.10")), of: PhantomData }
        }

        pub fn start(&mut self) {
            self.is_running = true;
        }

        pub fn stop(&mut self) {
            self.is_running = false;
        }

        /// The transfer starts at once, so that firmware can fill its other buffer meanwhile.
        pub fn write(&mut self, words: &[u32]) -> impl Future<Output = ()> + use<P, S> {
            let nanos = (32_000_000_000 * words.len() as u64).checked_div(self.bits_per_second);
            let (start, time) = (Instant::now(), nanos.filter(|_| self.is_running).map(Duration::from_nanos));
            async move {
                match time {
                    Some(time) => mino_rt::sleep(time.saturating_sub(start.elapsed())).await,
                    None => std::future::pending().await,
                }
            }
        }
    }
}

pub mod ws2812 {
    use smart_leds::RGB8;

    program!(PioWs2812Program);

    /// The order in which the LEDs take their colours, which the firmware is trusted to know.
    pub trait RgbColorOrder {}
    pub struct Grb;
    pub struct Rgb;
    impl RgbColorOrder for Grb {}
    impl RgbColorOrder for Rgb {}

    pub struct PioWs2812<'d, P, const S: usize, const N: usize, Order = Grb>(
        chip::Pin,
        PhantomData<(&'d (), P, Order)>,
    );

    macro_rules! constructor {
        ($name:ident) => {
            pub fn $name(
                _: &mut Common<'d, P>,
                _: StateMachine<'d, P, S>,
                _: impl Sized,
                #[cfg(since = "0.10")] _: impl Sized,
                pin: impl OwnedPin,
                _: &PioWs2812Program<'d, P>,
            ) -> Self {
                Self(pin.number(), PhantomData)
            }
        };
    }

    impl<'d, P, const S: usize, const N: usize> PioWs2812<'d, P, S, N> {
        constructor!(new);
    }

    impl<'d, P, const S: usize, const N: usize, Order> PioWs2812<'d, P, S, N, Order> {
        constructor!(with_color_order);

        pub async fn write(&mut self, colours: &[RGB8; N]) {
            self.0.light(&colours.map(|RGB8 { r, g, b }| [r, g, b]));
            // The pause that ends a frame.
            mino_rt::sleep(std::time::Duration::from_micros(55)).await;
        }
    }
}

pub mod rotary_encoder {
    use mino_rt::sim::{interrupt::Edge, panel::Level};

    use crate::gpio::Pull;

    program!(PioEncoderProgram);

    plain! { pub enum Direction { Clockwise, CounterClockwise } }

    pub struct PioEncoder<'d, P, const S: usize>([chip::Pin; 2], PhantomData<(&'d (), P)>);

    impl<'d, P, const S: usize> PioEncoder<'d, P, S> {
        pub fn new(
            _: &mut Common<'d, P>,
            _: StateMachine<'d, P, S>,
            a: impl OwnedPin,
            b: impl OwnedPin,
            _: &PioEncoderProgram<'d, P>,
        ) -> Self {
            Self(
                [a.number(), b.number()].map(|pin| {
                    Pull::Up.on(pin);
                    pin
                }),
                PhantomData,
            )
        }

        /// The program looks at `a` as `b` falls.
        pub async fn read(&mut self) -> Direction {
            let [a, b] = self.0;
            b.await_edge(Edge::Falling).await;
            if a.read() == Level::Low { Direction::CounterClockwise } else { Direction::Clockwise }
        }
    }
}

pub mod pwm {
    use std::time::Duration;

    program!(PioPwmProgram);

    pub struct PioPwm<'d, P, const S: usize> {
        pin: chip::Pin,
        period: Duration,
        high: Duration,
        is_running: bool,
        of: PhantomData<(&'d (), P)>,
    }

    impl<'d, P, const S: usize> PioPwm<'d, P, S> {
        pub fn new(
            _: &mut Common<'d, P>,
            _: StateMachine<'d, P, S>,
            pin: impl OwnedPin,
            _: &PioPwmProgram<'d, P>,
        ) -> Self {
            Self {
                pin: pin.number(),
                period: Duration::ZERO,
                high: Duration::ZERO,
                is_running: false,
                of: PhantomData,
            }
        }

        pub fn start(&mut self) {
            self.is_running = true;
            self.write(self.high);
        }

        pub fn stop(&mut self) {
            self.is_running = false;
            self.write(self.high);
        }

        pub fn set_period(&mut self, period: Duration) {
            self.period = period;
            self.write(self.high);
        }

        pub fn write(&mut self, high: Duration) {
            self.high = high;
            let [high, period] =
                [high * self.is_running.into(), self.period].map(|time| time.as_micros() as u32);
            self.pin.pwm(1_000_000 / period.max(1), high, period);
        }
    }
}
