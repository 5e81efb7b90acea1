//! PIO. A program of the firmware's own has no model: it loads, and never takes a word or gives one.

use std::future::pending;
use std::marker::PhantomData;

use fixed::types::U24F8;
pub use pio as program;

use crate::gpio::{Drive, Level, Pull, SlewRate};
use crate::shared::{Owned, OwnedPin, chip, name_of};

handlers!(InterruptHandler);
roles!(crate::gpio::Pin => PioPin[]);
#[cfg(feature = "rp2040")]
instances!(PIO0 PIO0_IRQ_0, PIO1 PIO1_IRQ_0);
#[cfg(not(feature = "rp2040"))]
instances!(PIO0 PIO0_IRQ_0, PIO1 PIO1_IRQ_0, PIO2 PIO2_IRQ_0);

plain! {
    #[derive(Default)] pub enum FifoJoin { #[default] Duplex, RxOnly, TxOnly }
    #[derive(Default)] pub enum ShiftDirection { Left, #[default] Right }
    #[derive(Default)] pub enum StatusSource { #[default] TxFifoLevel, RxFifoLevel }
    #[derive(Default)] pub struct ShiftConfig { pub threshold: u8, pub direction: ShiftDirection, pub auto_fill: bool }
    #[derive(Default)]
    pub struct PinConfig {
        pub sideset_count: u8, pub set_count: u8, pub out_count: u8,
        pub in_base: u8, pub sideset_base: u8, pub set_base: u8, pub out_base: u8,
    }
    pub enum Direction { In, Out }
    pub enum LoadError { InsufficientSpace, AddressInUse(usize) }
}

type Of<'d, P> = PhantomData<(&'d (), fn() -> P)>;

pub struct Common<'d, P>(Of<'d, P>);
pub struct Irq<'d, P, const N: usize>(Of<'d, P>);
pub struct IrqFlags<'d, P>(Of<'d, P>);
pub struct Pin<'d, P>(pub(crate) chip::Pin, Of<'d, P>);
pub struct StateMachineRx<'d, P, const N: usize>(Of<'d, P>);
/// With the words in its FIFO.
pub struct StateMachineTx<'d, P, const N: usize>(u8, Of<'d, P>);

pub struct StateMachine<'d, P, const N: usize> {
    rx: StateMachineRx<'d, P, N>,
    tx: StateMachineTx<'d, P, N>,
    is_enabled: bool,
}

pub struct LoadedProgram<'d, P> {
    pub origin: u8,
    pub wrap: pio::Wrap,
    pub side_set: pio::SideSet,
    of: Of<'d, P>,
}

pub struct Pio<'d, P> {
    pub common: Common<'d, P>,
    pub irq_flags: IrqFlags<'d, P>,
    pub irq0: Irq<'d, P, 0>,
    pub irq1: Irq<'d, P, 1>,
    pub irq2: Irq<'d, P, 2>,
    pub irq3: Irq<'d, P, 3>,
    pub sm0: StateMachine<'d, P, 0>,
    pub sm1: StateMachine<'d, P, 1>,
    pub sm2: StateMachine<'d, P, 2>,
    pub sm3: StateMachine<'d, P, 3>,
}

impl<P: Instance> Pio<'_, P> {
    pub fn new(_: impl Owned<It = P>, _: impl Sized) -> Self {
        Self {
            common: Common(PhantomData),
            irq_flags: IrqFlags(PhantomData),
            irq0: Irq(PhantomData),
            irq1: Irq(PhantomData),
            irq2: Irq(PhantomData),
            irq3: Irq(PhantomData),
            sm0: StateMachine::new(),
            sm1: StateMachine::new(),
            sm2: StateMachine::new(),
            sm3: StateMachine::new(),
        }
    }
}

pub struct Config<'d, P> {
    pub clock_divider: U24F8,
    pub out_sticky: bool,
    pub status_sel: StatusSource,
    pub status_n: u8,
    pub fifo_join: FifoJoin,
    pub shift_in: ShiftConfig,
    pub shift_out: ShiftConfig,
    of: Of<'d, P>,
}

impl<P> Default for Config<'_, P> {
    fn default() -> Self {
        let (status_sel, fifo_join, shift_in, shift_out) = Default::default();
        let of = PhantomData;
        Self {
            clock_divider: U24F8::ONE,
            out_sticky: false,
            status_sel,
            status_n: 0,
            fifo_join,
            shift_in,
            shift_out,
            of,
        }
    }
}

impl<'d, P> Config<'d, P> {
    no_effect! {
        use_program(&LoadedProgram<'d, P>, &[&Pin<'d, P>]); set_jmp_pin(&Pin<'d, P>);
        set_set_pins(&[&Pin<'d, P>]); set_out_pins(&[&Pin<'d, P>]); set_in_pins(&[&Pin<'d, P>]);
    }
}

impl<'d, P> Common<'d, P> {
    pub fn load_program<const SIZE: usize>(&mut self, program: &pio::Program<SIZE>) -> LoadedProgram<'d, P> {
        chip::unmodelled(&format!("the firmware's own program on {}", name_of::<P>()));
        let pio::Program { origin, wrap, side_set, .. } = *program;
        LoadedProgram { origin: origin.unwrap_or(0), wrap, side_set, of: PhantomData }
    }

    pub fn try_load_program<const SIZE: usize>(
        &mut self,
        program: &pio::Program<SIZE>,
    ) -> Result<LoadedProgram<'d, P>, LoadError> {
        Ok(self.load_program(program))
    }

    pub fn make_pio_pin(&mut self, pin: impl OwnedPin) -> Pin<'d, P> {
        Pin(pin.number(), PhantomData)
    }
}

impl<P> Pin<'_, P> {
    no_effect! {
        set_drive_strength(Drive); set_slew_rate(SlewRate); set_schmitt(bool); set_input_sync_bypass(bool);
        set_output_inversion(bool); set_output_enable_inversion(bool);
    }

    pub fn set_pull(&mut self, pull: Pull) {
        pull.on(self.0);
    }

    pub fn pin(&self) -> u8 {
        self.0.0 as u8
    }
}

impl<'d, P, const N: usize> StateMachine<'d, P, N> {
    no_effect! {
        set_config(&Config<'d, P>); set_clock_divider(U24F8); restart(); clkdiv_restart();
        set_pin_dirs(Direction, &[&Pin<'d, P>]); set_pins(Level, &[&Pin<'d, P>]);
    }

    fn new() -> Self {
        Self { rx: StateMachineRx(PhantomData), tx: StateMachineTx(0, PhantomData), is_enabled: false }
    }

    pub unsafe fn exec_instr(&mut self, _: u16) {}

    pub unsafe fn exec_jmp(&mut self, _: u8) {}

    pub unsafe fn set_x(&mut self, _: u32) {}

    pub unsafe fn set_y(&mut self, _: u32) {}

    pub fn set_enable(&mut self, is_enabled: bool) {
        self.is_enabled = is_enabled;
    }

    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    pub fn clear_fifos(&mut self) {
        self.tx.0 = 0;
    }

    pub fn rx(&mut self) -> &mut StateMachineRx<'d, P, N> {
        &mut self.rx
    }

    pub fn tx(&mut self) -> &mut StateMachineTx<'d, P, N> {
        &mut self.tx
    }

    pub fn rx_tx(&mut self) -> (&mut StateMachineRx<'d, P, N>, &mut StateMachineTx<'d, P, N>) {
        (&mut self.rx, &mut self.tx)
    }
}

impl<P, const N: usize> StateMachineRx<'_, P, N> {
    pub fn empty(&self) -> bool {
        mino_rt::nop();
        true
    }

    pub fn pull(&mut self) -> u32 {
        0
    }

    pub fn try_pull(&mut self) -> Option<u32> {
        (!self.empty()).then(|| self.pull())
    }

    pub async fn wait_pull(&mut self) -> u32 {
        pending().await
    }

    pub async fn dma_pull<W>(&mut self, _: impl Sized, _: &mut [W], _: bool) {
        self.wait_pull().await;
    }
}

impl<P, const N: usize> StateMachineTx<'_, P, N> {
    pub fn level(&self) -> u8 {
        mino_rt::nop();
        self.0
    }

    pub fn empty(&self) -> bool {
        self.level() == 0
    }

    pub fn full(&self) -> bool {
        self.level() == 4
    }

    pub fn try_push(&mut self, _: u32) -> bool {
        let has_room = !self.full();
        self.0 += u8::from(has_room);
        has_room
    }

    pub fn push(&mut self, word: u32) {
        self.try_push(word);
    }

    pub async fn wait_push(&mut self, word: u32) {
        if !self.try_push(word) {
            pending().await
        }
    }

    pub async fn dma_push<W>(&mut self, _: impl Sized, words: &[W], _: bool) {
        for _ in words {
            self.wait_push(0).await;
        }
    }
}

impl<P, const N: usize> Irq<'_, P, N> {
    pub async fn wait(&mut self) {
        pending().await
    }
}

impl<P> IrqFlags<'_, P> {
    pub fn check(&self, _: u8) -> bool {
        mino_rt::nop();
        false
    }

    pub fn clear(&self, _: usize) {}
}
