//! Up to 0.17: a controller that is started and stopped, and tells of events.

use std::marker::PhantomData;
use std::sync::Mutex;

use enumset::{EnumSet, EnumSetType};
use esp_hal::peripherals::WIFI;
use mino_rt::lock;

use super::{AccessPointConfig, AccessPointInfo, Device, PowerSaveMode, RSSI, ScanTypeConfig, radio};
pub use super::{
    AuthenticationMethod as AuthMethod, ControllerConfig as Config, StationConfig as ClientConfig,
};

pub type WifiDevice<'d> = Device;
pub type Ssid = String;
pub type Protocols = EnumSet<Protocol>;

/// As the firmware last left it. A network that goes away is found out when this is read.
static STATE: Mutex<WifiStaState> = Mutex::new(WifiStaState::Invalid);

#[non_exhaustive]
pub struct Interfaces<'d> {
    pub sta: WifiDevice<'d>,
    pub ap: WifiDevice<'d>,
    _radio: PhantomData<&'d ()>,
}

#[derive(Debug, EnumSetType)]
pub enum Protocol {
    P802D11B,
    P802D11BG,
    P802D11BGN,
    P802D11BGNLR,
    P802D11LR,
    P802D11BGNAX,
}

#[derive(Debug, EnumSetType)]
pub enum Capability {
    Client,
    AccessPoint,
    ApSta,
}

#[derive(Debug, EnumSetType)]
pub enum WifiEvent {
    ScanDone,
    StaStart,
    StaStop,
    StaConnected,
    StaDisconnected,
    StaBeaconTimeout,
    ApStart,
    ApStop,
    ApStaConnected,
    ApStaDisconnected,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ModeConfig {
    #[default]
    None,
    Client(ClientConfig),
    AccessPoint(AccessPointConfig),
    ApSta(ClientConfig, AccessPointConfig),
}

plain! {
    pub enum WifiMode { Sta, Ap, ApSta }
    pub enum WifiStaState { Started, Connected, Disconnected, Stopped, Invalid }
    pub enum WifiApState { Started, Stopped, Invalid }
    pub enum InternalWifiError { NotStarted, NotConnected }

    #[derive(Default)]
    pub struct ScanConfig<'a> { ssid: Option<&'a str>, max: Option<usize> }
}

errors! {
    #[non_exhaustive]
    pub enum WifiError {
        NotInitialized, InternalError(InternalWifiError), Disconnected, UnknownWifiMode, Unsupported, InvalidArguments,
    }
}

shown_as_debug!(Capability, ModeConfig, WifiEvent);

impl<'a> ScanConfig<'a> {
    #[must_use]
    pub fn with_ssid(self, ssid: &'a str) -> Self {
        Self { ssid: Some(ssid), ..self }
    }

    #[must_use]
    pub fn with_max(self, max: usize) -> Self {
        Self { max: Some(max), ..self }
    }

    ignored!(with_bssid([u8; 6]), with_channel(u8), with_show_hidden(bool), with_scan_type(ScanTypeConfig));
}

pub fn sta_state() -> WifiStaState {
    match (radio().is_joined(), *lock(&STATE)) {
        (false, WifiStaState::Connected) => WifiStaState::Disconnected,
        (_, state) => state,
    }
}

pub fn ap_state() -> WifiApState {
    if is_started() { WifiApState::Started } else { WifiApState::Stopped }
}

pub fn sta_mac() -> [u8; 6] {
    Device::station().mac_address()
}

pub fn ap_mac() -> [u8; 6] {
    super::ACCESS_POINT_MAC
}

fn is_started() -> bool {
    !matches!(*lock(&STATE), WifiStaState::Stopped | WifiStaState::Invalid)
}

fn expect_started() -> Result<(), WifiError> {
    is_started().then_some(()).ok_or(WifiError::InternalError(InternalWifiError::NotStarted))
}

fn enter(state: WifiStaState) -> Result<(), WifiError> {
    if state != WifiStaState::Connected {
        radio().leave();
    }
    *lock(&STATE) = state;
    Ok(())
}

#[derive(Debug)]
pub struct WifiController<'d> {
    ssid: String,
    _radio: PhantomData<&'d ()>,
}

pub fn new<'d>(
    _: &'d crate::Controller<'d>,
    _: WIFI<'d>,
    _: Config,
) -> Result<(WifiController<'d>, Interfaces<'d>), WifiError> {
    let interfaces = Interfaces { sta: Device::station(), ap: Device::access_point(), _radio: PhantomData };
    Ok((WifiController { ssid: String::new(), _radio: PhantomData }, interfaces))
}

impl Drop for WifiController<'_> {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

impl WifiController<'_> {
    pub fn set_config(&mut self, config: &ModeConfig) -> Result<(), WifiError> {
        if let ModeConfig::Client(client) | ModeConfig::ApSta(client, _) = config {
            self.ssid.clone_from(&client.ssid);
        }
        if matches!(config, ModeConfig::AccessPoint(_) | ModeConfig::ApSta(..)) {
            mino_rt::sim::chip::unmodelled("a client of the Wi-Fi access point");
        }
        Ok(())
    }

    pub fn set_mode(&mut self, _: WifiMode) -> Result<(), WifiError> {
        Ok(())
    }

    pub fn set_protocol(&mut self, _: Protocols) -> Result<(), WifiError> {
        Ok(())
    }

    pub fn set_power_saving(&mut self, _: PowerSaveMode) -> Result<(), WifiError> {
        Ok(())
    }

    pub fn capabilities(&self) -> Result<EnumSet<Capability>, WifiError> {
        Ok(Capability::Client.into())
    }

    pub fn rssi(&self) -> Result<i32, WifiError> {
        radio()
            .is_joined()
            .then_some(RSSI.into())
            .ok_or(WifiError::InternalError(InternalWifiError::NotConnected))
    }

    pub fn is_started(&self) -> Result<bool, WifiError> {
        Ok(is_started())
    }

    pub fn is_connected(&self) -> Result<bool, WifiError> {
        match sta_state() {
            WifiStaState::Disconnected => Err(WifiError::Disconnected),
            state => Ok(state == WifiStaState::Connected),
        }
    }

    pub fn start(&mut self) -> Result<(), WifiError> {
        if is_started() { Ok(()) } else { enter(WifiStaState::Started) }
    }

    pub fn stop(&mut self) -> Result<(), WifiError> {
        enter(WifiStaState::Stopped)
    }

    /// A failure shows only in [`is_connected`](Self::is_connected).
    pub fn connect(&mut self) -> Result<(), WifiError> {
        expect_started()?;
        enter(if radio().join_at_once() { WifiStaState::Connected } else { WifiStaState::Disconnected })
    }

    pub fn disconnect(&mut self) -> Result<(), WifiError> {
        expect_started().and_then(|()| enter(WifiStaState::Disconnected))
    }

    pub fn scan_with_config(&mut self, config: ScanConfig<'_>) -> Result<Vec<AccessPointInfo>, WifiError> {
        expect_started()?;
        let names = super::found(radio().in_range(), config.ssid, Some(&self.ssid), config.max);
        Ok(names.map(AccessPointInfo::of).collect())
    }

    pub async fn scan_with_config_async(
        &mut self,
        config: ScanConfig<'_>,
    ) -> Result<Vec<AccessPointInfo>, WifiError> {
        radio().scan().await;
        self.scan_with_config(config)
    }

    pub async fn start_async(&mut self) -> Result<(), WifiError> {
        self.start()
    }

    pub async fn stop_async(&mut self) -> Result<(), WifiError> {
        self.stop()
    }

    pub async fn connect_async(&mut self) -> Result<(), WifiError> {
        expect_started()?;
        enter(if radio().join().await { WifiStaState::Connected } else { WifiStaState::Disconnected })?;
        self.is_connected().map(drop)
    }

    pub async fn disconnect_async(&mut self) -> Result<(), WifiError> {
        self.disconnect()
    }

    pub async fn wait_for_event(&mut self, event: WifiEvent) {
        self.wait_for_events(event.into(), true).await;
    }

    /// While the controller is borrowed, all that can happen is that the network goes away.
    pub async fn wait_for_events(
        &mut self,
        events: EnumSet<WifiEvent>,
        clear_pending: bool,
    ) -> EnumSet<WifiEvent> {
        let pending = match sta_state() {
            WifiStaState::Connected => WifiEvent::StaStart | WifiEvent::StaConnected,
            WifiStaState::Disconnected => WifiEvent::StaStart | WifiEvent::StaDisconnected,
            WifiStaState::Started => WifiEvent::StaStart | WifiEvent::ApStart,
            WifiStaState::Stopped | WifiStaState::Invalid => EnumSet::empty(),
        };
        if !clear_pending && !events.is_disjoint(pending) {
            return events & pending;
        }
        let lost = events & (WifiEvent::StaDisconnected | WifiEvent::StaBeaconTimeout);
        if lost.is_empty() || !radio().is_joined() {
            std::future::pending::<()>().await;
        }
        radio().until_joined_is(false).await;
        lost
    }
}
