//! From 0.18: a controller that runs once it is set up.

use std::marker::PhantomData;

use enumset::{EnumSet, EnumSetType};
use esp_hal::peripherals::WIFI;

use super::{
    AccessPointConfig, AccessPointInfo, AuthenticationMethod, BSSID, CHANNEL, ControllerConfig, Device,
    PowerSaveMode, RSSI, ScanTypeConfig, SecondaryChannel, StationConfig, radio,
};

pub mod sta {
    pub use super::super::{ScanMethod, StationConfig};
    pub use super::{ConnectedStationInfo as ConnectedInfo, DisconnectedStationInfo as DisconnectedInfo};
}

pub mod ap {
    pub use super::super::{AccessPointConfig, AccessPointInfo};
}

pub mod scan {
    pub use super::super::ScanTypeConfig;
    pub use super::ScanConfig;
}

#[cfg(since = "1.0")]
pub type Interface = Device;
#[cfg(not(since = "1.0"))]
pub type Interface<'d> = Device;

#[non_exhaustive]
pub struct Interfaces<'d> {
    pub station: Device,
    pub access_point: Device,
    _radio: PhantomData<&'d ()>,
}

#[derive(Debug, EnumSetType)]
pub enum Protocol {
    B,
    G,
    N,
    LR,
    A,
    AC,
    AX,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Config {
    Station(StationConfig),
    AccessPoint(AccessPointConfig),
    AccessPointStation(StationConfig, AccessPointConfig),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Ssid([u8; 32], usize);

plain! {
    #[derive(Default)]
    pub struct Protocols(());

    #[derive(Default)]
    pub struct Password(());

    pub enum AuthenticationMethodConfig {
        Open, Wep(Password), Wpa(Password), Wpa2Personal(Password), WpaWpa2Personal(Password),
    }

    #[non_exhaustive]
    pub enum DisconnectReason {
        Unspecified, AuthenticationExpired, AssociationLeave, BeaconTimeout, NoAccessPointFound, AuthenticationFailed,
        FourWayHandshakeTimeout, HandshakeTimeout, ConnectionFailed,
    }

    pub struct ConnectedStationInfo {
        pub ssid: Ssid, pub bssid: [u8; 6], pub channel: u8, pub authmode: AuthenticationMethod, pub aid: u16,
    }

    pub struct DisconnectedStationInfo { pub ssid: Ssid, pub bssid: [u8; 6], pub reason: DisconnectReason, pub rssi: i8 }

    #[derive(Default)]
    pub struct ScanConfig { ssid: Option<Ssid>, max: Option<usize> }
}

errors! {
    #[non_exhaustive]
    pub enum WifiError {
        Disconnected(DisconnectedStationInfo), Unsupported, InvalidArguments, Failed, Other, OutOfMemory, InvalidSsid,
        InvalidPassword, NotConnected,
    }

    #[non_exhaustive]
    pub enum ConnectionError { Failed(DisconnectedStationInfo), WifiError(WifiError) }
}

shown_as_debug!(Config, Ssid);

impl From<WifiError> for ConnectionError {
    fn from(error: WifiError) -> Self {
        Self::WifiError(error)
    }
}

impl Protocols {
    ignored!(with_2_4(EnumSet<Protocol>));
}

impl Ssid {
    /// What does not fit is cut off.
    fn of(bytes: &[u8]) -> Self {
        let mut this = Self([0; 32], bytes.len().min(32));
        this.0[..this.1].copy_from_slice(&bytes[..this.1]);
        this
    }

    pub fn as_str(&self) -> &str {
        self.0[..self.1].utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }

    pub fn len(&self) -> usize {
        self.1
    }

    pub fn is_empty(&self) -> bool {
        self.1 == 0
    }
}

impl std::fmt::Debug for Ssid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.as_str().fmt(formatter)
    }
}

macro_rules! from_text {
    ($($text:ty),*) => {$(
        #[cfg(not(since = "1.0"))]
        impl From<$text> for Ssid {
            fn from(text: $text) -> Self {
                Self::of(text.as_ref())
            }
        }

        #[cfg(since = "1.0")]
        impl TryFrom<$text> for Ssid {
            type Error = WifiError;

            fn try_from(text: $text) -> Result<Self, WifiError> {
                (text.len() <= 32).then(|| Self::of(text.as_ref())).ok_or(WifiError::InvalidSsid)
            }
        }

        impl TryFrom<$text> for Password {
            type Error = WifiError;

            fn try_from(text: $text) -> Result<Self, WifiError> {
                (text.len() <= 64).then_some(Self(())).ok_or(WifiError::InvalidPassword)
            }
        }
    )*};
}
from_text!(String, &str, &[u8]);

impl ScanConfig {
    #[cfg(not(since = "1.0"))]
    #[must_use]
    pub fn with_ssid(self, ssid: impl Into<Ssid>) -> Self {
        Self { ssid: Some(ssid.into()), ..self }
    }

    #[cfg(since = "1.0")]
    #[must_use]
    pub fn with_ssid(self, ssid: Ssid) -> Self {
        Self { ssid: Some(ssid), ..self }
    }

    #[must_use]
    pub fn with_max(self, max: usize) -> Self {
        Self { max: Some(max), ..self }
    }

    ignored!(with_bssid([u8; 6]), with_channel(u8), with_show_hidden(bool), with_scan_type(ScanTypeConfig));
}

#[derive(Debug)]
pub struct WifiController<'d> {
    /// `None` while it is only an access point.
    ssid: Option<Ssid>,
    _radio: PhantomData<&'d ()>,
}

#[cfg(not(since = "1.0"))]
pub fn new(
    wifi: WIFI<'_>,
    config: ControllerConfig,
) -> Result<(WifiController<'_>, Interfaces<'_>), WifiError> {
    let (station, access_point) = (Device::station(), Device::access_point());
    Ok((WifiController::new(wifi, config)?, Interfaces { station, access_point, _radio: PhantomData }))
}

impl Drop for WifiController<'_> {
    fn drop(&mut self) {
        radio().leave();
    }
}

impl<'d> WifiController<'d> {
    pub fn new(_: WIFI<'d>, config: ControllerConfig) -> Result<Self, WifiError> {
        let mut this = Self { ssid: Some(Ssid::default()), _radio: PhantomData };
        config.initial.map_or(Ok(()), |config| this.set_config(&config)).map(|()| this)
    }

    pub fn set_config(&mut self, config: &Config) -> Result<(), WifiError> {
        self.ssid = match config {
            Config::Station(station) | Config::AccessPointStation(station, _) => Some(station.ssid),
            Config::AccessPoint(_) => None,
        };
        if !matches!(config, Config::Station(_)) {
            mino_rt::sim::chip::unmodelled("a client of the Wi-Fi access point");
        }
        Ok(())
    }

    pub fn set_protocols(&mut self, _: Protocols) -> Result<(), WifiError> {
        Ok(())
    }

    pub fn set_power_saving(&mut self, _: PowerSaveMode) -> Result<(), WifiError> {
        Ok(())
    }

    pub fn set_max_tx_power(&mut self, _: i8) -> Result<(), WifiError> {
        Ok(())
    }

    pub fn channel(&self) -> Result<(u8, SecondaryChannel), WifiError> {
        Ok((CHANNEL, SecondaryChannel::None))
    }

    pub fn is_connected(&self) -> bool {
        radio().is_joined()
    }

    pub fn ap_info(&self) -> Result<AccessPointInfo, WifiError> {
        self.joined().map(AccessPointInfo::of)
    }

    pub fn rssi(&self) -> Result<i32, WifiError> {
        self.joined().map(|_| RSSI.into())
    }

    pub async fn scan_async(&mut self, config: &ScanConfig) -> Result<Vec<AccessPointInfo>, WifiError> {
        let [wanted, configured] = [&config.ssid, &self.ssid].map(|ssid| ssid.as_ref().map(Ssid::as_str));
        let names = super::found(radio().scan().await, wanted, configured, config.max);
        Ok(names.map(|name| AccessPointInfo::of(Ssid::of(name.as_bytes()))).collect())
    }

    #[cfg(since = "1.0")]
    pub async fn connect_async(&mut self) -> Result<ConnectedStationInfo, ConnectionError> {
        self.join().await?.map_err(ConnectionError::Failed)
    }

    #[cfg(not(since = "1.0"))]
    pub async fn connect_async(&mut self) -> Result<ConnectedStationInfo, WifiError> {
        self.join().await?.map_err(WifiError::Disconnected)
    }

    pub async fn disconnect_async(&mut self) -> Result<DisconnectedStationInfo, WifiError> {
        self.joined()?;
        radio().leave();
        Ok(self.parting(DisconnectReason::AssociationLeave))
    }

    pub async fn wait_for_disconnect_async(&self) -> Result<DisconnectedStationInfo, WifiError> {
        self.joined()?;
        radio().until_joined_is(false).await;
        Ok(self.parting(DisconnectReason::BeaconTimeout))
    }

    async fn join(&self) -> Result<Result<ConnectedStationInfo, DisconnectedStationInfo>, WifiError> {
        let (ssid, authmode) = (self.ssid.ok_or(WifiError::Unsupported)?, AuthenticationMethod::default());
        let info = ConnectedStationInfo { ssid, bssid: BSSID, channel: CHANNEL, authmode, aid: 1 };
        Ok(radio().join().await.then_some(info).ok_or(self.parting(DisconnectReason::NoAccessPointFound)))
    }

    fn joined(&self) -> Result<Ssid, WifiError> {
        self.ssid.filter(|_| self.is_connected()).ok_or(WifiError::NotConnected)
    }

    fn parting(&self, reason: DisconnectReason) -> DisconnectedStationInfo {
        DisconnectedStationInfo { ssid: self.ssid.unwrap_or_default(), bssid: BSSID, reason, rssi: RSSI }
    }
}
