//! UARTs.

use crate::shared::serial::Port;
use crate::shared::{Owned, OwnedPin};

/// RP2040 datasheet, 4.2.2.5.
const FIFO_BYTES: usize = 32;

modes!();
handlers!(InterruptHandler, BufferedInterruptHandler);
instances!(UART0 UART0_IRQ, UART1 UART1_IRQ);
roles!(crate::gpio::Pin => TxPin[T], RxPin[T], CtsPin[T], RtsPin[T]);

errors! { pub enum Error { Overrun, Break, Parity, Framing } }

plain! {
    pub enum DataBits { DataBits5, DataBits6, DataBits7, DataBits8 }
    pub enum Parity { ParityNone, ParityEven, ParityOdd }
    pub enum StopBits { STOP1, STOP2 }
}

settings!(Config {
    baudrate: u32 = 115_200,
    data_bits: DataBits = DataBits::DataBits8,
    stop_bits: StopBits = StopBits::STOP1,
    parity: Parity = Parity::ParityNone,
    invert_tx: bool = false,
    invert_rx: bool = false,
});

serial_type!(error);

/// Until 0.5 these types named their peripheral too.
macro_rules! uarts {
    ([$($instance:ident)?] $owned:path, [$($buffered:tt)*] $phantom:ty) => {
        serial_types!(Uart UartTx UartRx ['d, $($instance,)? M] (&'d (), fn() -> ($($instance,)? M,)), sends sends_whole, receives receives_whole);
        serial_types!(BufferedUart BufferedUartTx BufferedUartRx [$($buffered)*] $phantom, sends, receives buffers);

        impl<$($instance)?> Uart<'_, $($instance,)? Blocking> {
            pub fn new_blocking(_: impl $owned, tx: impl OwnedPin, rx: impl OwnedPin, config: Config) -> Self {
                Self::on(Port::new(Some(tx.number()), Some(rx.number()), config.baudrate).holding(FIFO_BYTES))
            }
        }

        impl<$($instance)?> Uart<'_, $($instance,)? Async> {
            pub fn new(_: impl $owned, tx: impl OwnedPin, rx: impl OwnedPin, _: impl Sized, _: impl Sized, _: impl Sized, config: Config) -> Self {
                Self::on(Port::new(Some(tx.number()), Some(rx.number()), config.baudrate).holding(FIFO_BYTES))
            }
        }

        impl<$($instance,)? M> Uart<'_, $($instance,)? M> {
            pub fn set_baudrate(&mut self, baud: u32) { self.tx().set_baud(baud) }
        }

        impl<$($instance)?> UartTx<'_, $($instance,)? Blocking> {
            pub fn new_blocking(_: impl $owned, tx: impl OwnedPin, config: Config) -> Self {
                Self::on(Port::new(Some(tx.number()), None, config.baudrate))
            }
        }

        impl<$($instance)?> UartTx<'_, $($instance,)? Async> {
            pub fn new(_: impl $owned, tx: impl OwnedPin, _: impl Sized, #[cfg(since = "0.10")] _: impl Sized, config: Config) -> Self {
                Self::on(Port::new(Some(tx.number()), None, config.baudrate))
            }
        }

        impl<$($instance)?> UartRx<'_, $($instance,)? Blocking> {
            pub fn new_blocking(_: impl $owned, rx: impl OwnedPin, config: Config) -> Self {
                Self::on(Port::new(None, Some(rx.number()), config.baudrate).holding(FIFO_BYTES))
            }
        }

        impl<$($instance)?> UartRx<'_, $($instance,)? Async> {
            pub fn new(_: impl $owned, rx: impl OwnedPin, _: impl Sized, _: impl Sized, config: Config) -> Self {
                Self::on(Port::new(None, Some(rx.number()), config.baudrate).holding(FIFO_BYTES))
            }
        }

        impl<$($buffered)*> BufferedUart<$($buffered)*> {
            pub fn new(
                _: impl $owned, #[cfg(not(since = "0.5"))] _: impl Sized, tx: impl OwnedPin, rx: impl OwnedPin,
                #[cfg(since = "0.5")] _: impl Sized, _: &mut [u8], buffer: &mut [u8], config: Config,
            ) -> Self {
                Self::on(Port::new(Some(tx.number()), Some(rx.number()), config.baudrate).holding(FIFO_BYTES + buffer.len()))
            }

            pub fn set_baudrate(&mut self, baud: u32) { self.tx().set_baud(baud) }
            pub fn blocking_write(&mut self, bytes: &[u8]) -> Result<usize, Error> { embedded_io::Write::write(self, bytes) }
            pub fn blocking_read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> { Ok(self.rx().read(buffer)?) }
        }

        impl<$($buffered)*> BufferedUartTx<$($buffered)*> {
            pub fn new(_: impl $owned, _: impl Sized, tx: impl OwnedPin, _: &mut [u8], config: Config) -> Self {
                Self::on(Port::new(Some(tx.number()), None, config.baudrate))
            }

            pub fn blocking_write(&mut self, bytes: &[u8]) -> Result<usize, Error> { embedded_io::Write::write(self, bytes) }
        }

        impl<$($buffered)*> BufferedUartRx<$($buffered)*> {
            pub fn new(_: impl $owned, _: impl Sized, rx: impl OwnedPin, buffer: &mut [u8], config: Config) -> Self {
                Self::on(Port::new(None, Some(rx.number()), config.baudrate).holding(FIFO_BYTES + buffer.len()))
            }

            pub fn blocking_read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> { Ok(self.rx().read(buffer)?) }
        }
    };
}

#[cfg(since = "0.5")]
uarts!([] Owned, [] ());
#[cfg(not(since = "0.5"))]
uarts!([T] Owned<It = T>, ['d, T] (&'d (), fn() -> T));
