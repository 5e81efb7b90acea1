//! The Pico W's radio, on the board's simulated network.
//!
//! Any name and password joins, and the firmware blobs are not read. The LED is published as `wifi-gpio0`. An access
//! point and Bluetooth are left out.

use std::marker::PhantomData;

#[cfg(since = "0.7")]
pub use aligned::{A4, Aligned};
use embassy_time::Duration;
use mino_parts::Radio;
use mino_rt::{plain, sim::chip};

pub type NetDriver<'a> = Radio;

const RSSI: i16 = -55;
const CHANNEL: u8 = 6;

plain! {
    #[derive(Default)]
    pub enum PowerManagementMode { SuperSave, Aggressive, #[default] PowerSave, Performance, ThroughputThrottling, None }

    #[derive(Default)]
    pub enum JoinAuth { Open, Wpa, Wpa2, Wpa3, #[default] Wpa2Wpa3 }

    #[derive(Default)]
    pub enum ScanType { Active, #[default] Passive }

    pub enum AddMulticastAddressError { NotMulticast, NoFreeSlots }

    #[cfg(since = "0.7")]
    pub enum JoinError { NetworkNotFound, JoinFailure(u8), AuthenticationFailure }

    #[cfg(not(since = "0.7"))]
    pub struct ControlError { pub status: u32 }

    #[derive(Default)]
    #[non_exhaustive]
    pub struct BssInfo {
        pub bssid: [u8; 6], pub capability: u16, pub ssid_len: u8, pub ssid: [u8; 32], pub chanspec: u16,
        pub rssi: i16, pub ctl_ch: u8, pub snr: i16,
    }
}

#[cfg(not(since = "0.7"))]
use ControlError as JoinError;

#[derive(Clone, Default)]
#[non_exhaustive]
pub struct JoinOptions<'a> {
    pub auth: JoinAuth,
    pub cipher_tkip: bool,
    pub cipher_aes: bool,
    pub passphrase: &'a [u8],
    pub passphrase_is_prehashed: bool,
}

impl<'a> JoinOptions<'a> {
    pub fn new(passphrase: &'a [u8]) -> Self {
        Self { passphrase, cipher_aes: true, ..Self::default() }
    }

    pub fn new_open() -> Self {
        Self { auth: JoinAuth::Open, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ScanOptions {
    pub ssid: Option<heapless::String<32>>,
    pub bssid: Option<[u8; 6]>,
    pub nprobes: Option<u16>,
    pub home_time: Option<Duration>,
    pub scan_type: ScanType,
    pub dwell_time: Option<Duration>,
}

/// No bus is driven, so a firmware's own implementation is never called.
#[expect(async_fn_in_trait)]
pub trait SpiBusCyw43 {
    async fn cmd_write(&mut self, _write: &[u32]) -> u32 {
        0
    }

    async fn cmd_read(&mut self, _write: u32, _read: &mut [u32]) -> u32 {
        0
    }

    async fn wait_for_event(&mut self) {}
}

#[derive(Default)]
pub struct State(());

impl State {
    pub const fn new() -> Self {
        Self(())
    }
}

pub struct SpiBus<PWR, SPI>(PWR, SPI);

/// From 0.7 its one parameter is a [`SpiBus`], and before that it has that type's two.
pub struct Runner<'a, A, B = ()>(A, B, PhantomData<&'a ()>);

impl<A, B> Runner<'_, A, B> {
    pub async fn run(self) -> ! {
        std::future::pending().await
    }
}

#[cfg(since = "0.7")]
pub async fn new<'a, PWR, SPI: SpiBusCyw43>(
    _: &'a mut State,
    power: PWR,
    spi: SPI,
    _firmware: &Aligned<A4, [u8]>,
    _nvram: &Aligned<A4, [u8]>,
) -> (NetDriver<'a>, Control<'a>, Runner<'a, SpiBus<PWR, SPI>>) {
    (radio(), Control(PhantomData), Runner(SpiBus(power, spi), (), PhantomData))
}

#[cfg(not(since = "0.7"))]
pub async fn new<'a, PWR, SPI: SpiBusCyw43>(
    _: &'a mut State,
    power: PWR,
    spi: SPI,
    _firmware: &[u8],
) -> (NetDriver<'a>, Control<'a>, Runner<'a, PWR, SPI>) {
    (radio(), Control(PhantomData), Runner(power, spi, PhantomData))
}

#[cfg(since = "0.7")]
#[macro_export]
macro_rules! aligned_bytes {
    ($path:expr) => {{
        static BYTES: &$crate::Aligned<$crate::A4, [u8]> = &$crate::Aligned(*include_bytes!($path));
        BYTES
    }};
}

fn radio() -> Radio {
    Radio::new(&mino_rt::board())
}

pub struct Control<'a>(PhantomData<&'a ()>);

impl Control<'_> {
    pub async fn init(&mut self, _clm: &[u8]) {}

    pub async fn set_power_management(&mut self, _: PowerManagementMode) {}

    pub async fn join(&mut self, _ssid: &str, _: JoinOptions<'_>) -> Result<(), JoinError> {
        #[cfg(since = "0.7")]
        let not_found = JoinError::NetworkNotFound;
        #[cfg(not(since = "0.7"))]
        let not_found = JoinError { status: 3 };
        radio().join().await.then_some(()).ok_or(not_found)
    }

    pub async fn leave(&mut self) {
        radio().leave();
    }

    pub async fn scan(&mut self, options: ScanOptions) -> Scanner<'_> {
        let mut names = radio().scan().await;
        if let Some(wanted) = options.ssid.filter(|_| !names.is_empty()) {
            names = vec![wanted.to_string()];
        }
        Scanner(names.into_iter(), PhantomData)
    }

    pub async fn gpio_set(&mut self, number: u8, is_high: bool) {
        mino_rt::board().publish(&format!("wifi-gpio{number}"), if is_high { "high" } else { "low" });
    }

    pub async fn start_ap_open(&mut self, _ssid: &str, _channel: u8) {
        chip::unmodelled("the Wi-Fi access point");
    }

    pub async fn start_ap_wpa2(&mut self, ssid: &str, _passphrase: &str, channel: u8) {
        self.start_ap_open(ssid, channel).await;
    }

    pub async fn close_ap(&mut self) {}

    pub async fn add_multicast_address(
        &mut self,
        address: [u8; 6],
    ) -> Result<usize, AddMulticastAddressError> {
        if address[0] & 1 == 1 { Ok(1) } else { Err(AddMulticastAddressError::NotMulticast) }
    }

    pub async fn get_rssi(&mut self) -> i32 {
        RSSI.into()
    }

    pub async fn address(&mut self) -> [u8; 6] {
        Radio::MAC
    }
}

pub struct Scanner<'a>(std::vec::IntoIter<String>, PhantomData<&'a ()>);

impl Scanner<'_> {
    pub async fn next(&mut self) -> Option<BssInfo> {
        let (name, mut ssid) = (self.0.next()?, [0; 32]);
        let length = name.len().min(ssid.len());
        ssid[..length].copy_from_slice(&name.as_bytes()[..length]);
        let bssid = [0x02, 0, 0, 0, 1, self.0.len() as u8];
        let (ssid_len, chanspec) = (length as u8, CHANNEL.into());
        Some(BssInfo { bssid, ssid, ssid_len, chanspec, rssi: RSSI, ctl_ch: CHANNEL, ..BssInfo::default() })
    }
}
