//! Lights a Pico W's LED once it has seen its network and has an address. The radio's own firmware is left out.

#![no_std]
#![no_main]

use cyw43_pio::{DEFAULT_CLOCK_DIVIDER, PioSpi};
use embassy_executor::Spawner;
use embassy_futures::join::join3;
use embassy_rp::gpio::{Level, Output};
use embassy_rp::peripherals::{DMA_CH0, PIO0};
use embassy_rp::pio::{self, Pio};
use panic_halt as _;

#[cfg(feature = "newest")]
embassy_rp::bind_interrupts!(struct Irqs {
    PIO0_IRQ_0 => pio::InterruptHandler<PIO0>;
    DMA_IRQ_0 => embassy_rp::dma::InterruptHandler<DMA_CH0>;
});
#[cfg(not(feature = "newest"))]
embassy_rp::bind_interrupts!(struct Irqs { PIO0_IRQ_0 => pio::InterruptHandler<PIO0>; });

#[cfg(feature = "newest")]
type Bus = PioSpi<'static, PIO0, 0>;
#[cfg(not(feature = "newest"))]
type Bus = PioSpi<'static, PIO0, 0, DMA_CH0>;

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let p = embassy_rp::init(Default::default());
    let (power, select) = (Output::new(p.PIN_23, Level::Low), Output::new(p.PIN_25, Level::High));
    let (mut pio, mut state, dma) = (Pio::new(p.PIO0, Irqs), cyw43::State::new(), p.DMA_CH0);
    #[cfg(feature = "newest")]
    let dma = embassy_rp::dma::Channel::new(dma, Irqs);
    let bus: Bus = PioSpi::new(
        &mut pio.common,
        pio.sm0,
        DEFAULT_CLOCK_DIVIDER,
        pio.irq0,
        select,
        p.PIN_24,
        p.PIN_29,
        dma,
    );
    #[cfg(feature = "newest")]
    let (device, mut control, radio) =
        cyw43::new(&mut state, power, bus, &cyw43::Aligned([]), &cyw43::Aligned([])).await;
    #[cfg(not(feature = "newest"))]
    let (device, mut control, radio) = cyw43::new(&mut state, power, bus, &[]).await;

    let mut resources = embassy_net::StackResources::<2>::new();
    let (stack, mut runner) =
        embassy_net::new(device, embassy_net::Config::dhcpv4(Default::default()), &mut resources, 1);
    let work = async {
        control.init(&[]).await;
        control.gpio_set(0, false).await;
        while control.join("attic", cyw43::JoinOptions::new(b"secret")).await.is_err() {}
        let found = control.scan(Default::default()).await.next().await;
        stack.wait_config_up().await;
        control.gpio_set(0, found.is_some_and(|network| network.ssid.starts_with(b"attic"))).await;
    };
    join3(radio.run(), runner.run(), work).await;
}
