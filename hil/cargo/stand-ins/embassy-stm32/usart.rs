//! UARTs.

use crate::gpio::Pull;
use crate::mode::{Async, Blocking};
use crate::shared::serial::Port;
use crate::shared::{OwnedPin, chip::Pin};

handlers!(InterruptHandler, BufferedInterruptHandler);
roles!(crate::Singleton => Instance[], TxDma[T], RxDma[T]);
roles!(crate::gpio::Pin => TxPin[T, A], RxPin[T, A]);

errors! { pub enum Error { Framing, Noise, Overrun, Parity, BufferTooLong } }

plain! {
    pub enum DataBits { DataBits7, DataBits8, DataBits9 }
    pub enum Parity { ParityNone, ParityEven, ParityOdd }
    pub enum StopBits { STOP1, STOP0P5, STOP2, STOP1P5 }
    pub enum ConfigError { BaudrateTooLow, BaudrateTooHigh, RxOrTxNotEnabled, DataParityNotSupported }
}

settings!(Config {
    baudrate: u32 = 115_200,
    data_bits: DataBits = DataBits::DataBits8,
    stop_bits: StopBits = StopBits::STOP1,
    parity: Parity = Parity::ParityNone,
    detect_previous_overrun: bool = false,
    eager_reads: Option<usize> = None,
    assume_noise_free: bool = false,
    swap_rx_tx: bool = false,
    invert_tx: bool = false,
    invert_rx: bool = false,
    rx_pull: Pull = Pull::None,
});

serial_type!(error);
serial_types!(Uart UartTx UartRx ['d, M] (&'d (), M), sends sends_whole, receives receives_whole);
serial_types!(BufferedUart BufferedUartTx BufferedUartRx ['d] &'d (), sends, receives buffers);

impl Config {
    fn open(&self, tx: Option<Pin>, rx: Option<Pin>) -> Port {
        if self.swap_rx_tx { Port::new(rx, tx, self.baudrate) } else { Port::new(tx, rx, self.baudrate) }
    }
}

type Opened<T> = Result<T, ConfigError>;

impl Uart<'_, Blocking> {
    pub fn new_blocking(_: impl Sized, rx: impl OwnedPin, tx: impl OwnedPin, config: Config) -> Opened<Self> {
        Ok(Self::on(config.open(Some(tx.number()), Some(rx.number()))))
    }
}

impl Uart<'_, Async> {
    pub fn new(
        _: impl Sized,
        rx: impl OwnedPin,
        tx: impl OwnedPin,
        _: impl Sized,
        _: impl Sized,
        _: impl Sized,
        config: Config,
    ) -> Opened<Self> {
        Ok(Self::on(config.open(Some(tx.number()), Some(rx.number()))))
    }
}

impl<M> Uart<'_, M> {
    pub fn set_baudrate(&self, baud: u32) -> Opened<()> {
        self.0.0.set_baud(baud);
        Ok(())
    }
}

impl UartTx<'_, Blocking> {
    pub fn new_blocking(_: impl Sized, tx: impl OwnedPin, config: Config) -> Opened<Self> {
        Ok(Self::on(config.open(Some(tx.number()), None)))
    }
}

impl UartTx<'_, Async> {
    pub fn new(
        _: impl Sized,
        tx: impl OwnedPin,
        _: impl Sized,
        #[cfg(since = "0.6")] _: impl Sized,
        config: Config,
    ) -> Opened<Self> {
        Ok(Self::on(config.open(Some(tx.number()), None)))
    }
}

impl UartRx<'_, Blocking> {
    pub fn new_blocking(_: impl Sized, rx: impl OwnedPin, config: Config) -> Opened<Self> {
        Ok(Self::on(config.open(None, Some(rx.number()))))
    }
}

impl<'d> UartRx<'d, Async> {
    pub fn new(
        _: impl Sized,
        #[cfg(not(since = "0.6"))] _: impl Sized,
        rx: impl OwnedPin,
        _: impl Sized,
        #[cfg(since = "0.6")] _: impl Sized,
        config: Config,
    ) -> Opened<Self> {
        Ok(Self::on(config.open(None, Some(rx.number()))))
    }

    pub fn into_ring_buffered(self, buffer: &'d mut [u8]) -> RingBufferedUartRx<'d> {
        RingBufferedUartRx(self.0.holding(buffer.len()), std::marker::PhantomData)
    }
}

pub struct RingBufferedUartRx<'d>(Port, std::marker::PhantomData<&'d ()>);

serial_type!([] RingBufferedUartRx<'_>: receives buffers);

impl RingBufferedUartRx<'_> {
    no_effect! { start_uart(); }

    fn rx(&mut self) -> &mut Port {
        &mut self.0
    }

    pub async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        Ok(self.0.fill(buffer, true).await?)
    }
}

impl BufferedUart<'_> {
    pub fn new(
        _: impl Sized,
        #[cfg(not(since = "0.3"))] _: impl Sized,
        rx: impl OwnedPin,
        tx: impl OwnedPin,
        _: &mut [u8],
        buffer: &mut [u8],
        #[cfg(since = "0.3")] _: impl Sized,
        config: Config,
    ) -> Opened<Self> {
        Ok(Self::on(config.open(Some(tx.number()), Some(rx.number())).holding(buffer.len())))
    }

    pub fn set_baudrate(&self, baud: u32) -> Opened<()> {
        self.0.0.set_baud(baud);
        Ok(())
    }
}
