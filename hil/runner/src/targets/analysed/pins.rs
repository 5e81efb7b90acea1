//! Each chip's registers for pressing a button from outside the firmware, and for reading an output.

use mino_board::{Chip, Family};
use mino_panel::Level;
use mino_scenario::Fault;
use mino_sim::chip::Pin;

use crate::targets::probe::{Bits, Finger};

/// GPIOA of each STM32 family, from its reference manual's memory map. The other ports follow, 400h apart.
const STM32_PORTS: [(&str, u32); 6] = [
    ("f1", 0x4001_0800),
    ("f2 f4 f7", 0x4002_0000),
    ("f0 f3 g4 l4 wb wl", 0x4800_0000),
    ("c0 g0 l0 u0", 0x5000_0000),
    ("h5 l5 u5", 0x4202_0000),
    ("h7", 0x5802_0000),
];
const SIO_GPIO_IN: u32 = 0xD000_0004;
const RP_FUNCSEL_PWM: u32 = 4;
/// P1 follows, 300h on.
const NRF_P0: u32 = 0x5000_0000;
const NRF_GPIOTE_CONFIG: u32 = 0x4000_6510;
const NRF_PWMS: [u32; 4] = [0x4001_C000, 0x4002_1000, 0x4002_2000, 0x4002_D000];

#[derive(Clone, Copy)]
pub(super) enum Registers {
    /// RM0008, section 9.2.
    Stm32F1(u32),
    /// RM0090, section 8.4.
    Stm32(u32),
    /// IO_BANK0, and its bit in RESET_DONE (the RP2040's datasheet, 2.19.6; the RP2350's, 9.11).
    Rp { bank: u32, is_awake: Bits },
    /// With so many PWM peripherals (the product specifications' chapters GPIO, GPIOTE and PWM).
    Nrf52 { pwms: usize },
}

/// The field of `width` bits for one pin, in a row of registers that starts at `address`.
fn field(address: u32, pin: u32, width: u32, value: u32) -> Bits {
    let shift = pin * width % 32;
    Bits { address: address + pin * width / 32 * 4, mask: ((1 << width) - 1) << shift, value: value << shift }
}

fn bits(address: u32, mask: u32, value: u32) -> Bits {
    Bits { address, mask, value }
}

impl Registers {
    /// Also returns the chip's name in probe-rs.
    pub(super) fn of(chip: &Chip) -> Result<(Self, String), Fault> {
        let name = &chip.name;
        let is_listed = |families: &str| families.split(' ').any(|family| name[5..].starts_with(family));
        let found = match chip.family {
            Family::Stm32 if !name.starts_with("stm32wba") => {
                let ports = STM32_PORTS.iter().find(|(families, _)| is_listed(families));
                let kind = if is_listed("f1") { Self::Stm32F1 } else { Self::Stm32 };
                ports.map(|&(_, first)| (kind(first), name.to_uppercase()))
            }
            Family::Rp if name == "rp2040" => {
                Some((Self::Rp { bank: 0x4001_4000, is_awake: field(0x4000_C008, 5, 1, 1) }, "RP2040".into()))
            }
            Family::Rp => {
                Some((Self::Rp { bank: 0x4002_8000, is_awake: field(0x4002_0008, 6, 1, 1) }, "RP235x".into()))
            }
            Family::Nrf52 => {
                Some((Self::Nrf52 { pwms: if name == "nrf52832" { 3 } else { 4 } }, format!("{name}_xxAA")))
            }
            _ => None,
        };
        found.ok_or_else(|| {
            Fault::Input(format!(
                "a probe cannot press the buttons of the {name}: give its firmware the link"
            ))
        })
    }

    /// What takes the pin to `pressed`, and never the other way, so that it cannot fight the real button.
    pub(super) fn finger(self, Pin(pin): Pin, pressed: Level) -> Finger {
        let (pin, high) = (u32::from(pin), u32::from(pressed == Level::High));
        match self {
            Self::Stm32F1(first) => {
                let (port, pin) = (first + pin / 16 * 0x400, pin % 16);
                // CNF and MODE for an output of 2 MHz: push-pull, or open drain.
                let output = field(port, pin, 4, if high == 1 { 0b0010 } else { 0b0110 });
                let input = |cnf: u32| field(port, pin, 4, cnf << 2);
                Finger {
                    is_input: vec![input(0b01), input(0b10)],
                    changes: vec![field(port + 0x0C, pin, 1, high), output],
                    is_felt: field(port + 0x08, pin, 1, high),
                }
            }
            Self::Stm32(first) => {
                let (port, pin) = (first + pin / 16 * 0x400, pin % 16);
                let (odr, otyper) = (field(port + 0x14, pin, 1, high), field(port + 0x04, pin, 1, 1 - high));
                Finger {
                    is_input: vec![field(port, pin, 2, 0b00)],
                    changes: vec![odr, otyper, field(port, pin, 2, 0b01)],
                    is_felt: field(port + 0x10, pin, 1, high),
                }
            }
            // INOVER changes only what the chip reads.
            Self::Rp { bank, is_awake } => Finger {
                is_input: vec![is_awake],
                changes: vec![bits(bank + 8 * pin + 4, 3 << 16, (2 + high) << 16)],
                is_felt: field(SIO_GPIO_IN, pin, 1, high),
            },
            Self::Nrf52 { .. } => {
                let (port, pin) = (NRF_P0 + pin / 32 * 0x300, pin % 32);
                let pin_cnf = port + 0x700 + 4 * pin;
                // DRIVE is D0S1 or S0D1. GPIOTE keeps its pins inputs whatever DIR says, so PULL goes that way too.
                let output = bits(pin_cnf, 0x70D, if high == 1 { 0x40D } else { 0x605 });
                Finger {
                    is_input: vec![bits(pin_cnf, 0b11, 0)],
                    changes: vec![field(port + 0x504, pin, 1, high), output],
                    is_felt: field(port + 0x510, pin, 1, high),
                }
            }
        }
    }

    /// `high`, `low` or `floating`. `None` if a peripheral has the pin, and may be moving it faster than a probe can see.
    pub(super) fn output(
        self,
        Pin(pin): Pin,
        mut read: impl FnMut(u32) -> Result<u32, Fault>,
    ) -> Result<Option<&'static str>, Fault> {
        let pin = u32::from(pin);
        let mut get =
            |Bits { address, mask, .. }| read(address).map(|word| (word & mask) >> mask.trailing_zeros());
        let (is_lent, is_driven, is_high) = match self {
            Self::Stm32F1(first) => {
                let (port, pin) = (first + pin / 16 * 0x400, pin % 16);
                let (setting, is_high) =
                    (get(field(port, pin, 4, 0))?, get(field(port + 0x0C, pin, 1, 0))? == 1);
                let is_output = setting & 0b11 != 0;
                (is_output && setting & 0b1000 != 0, is_output && !(is_high && setting & 0b100 != 0), is_high)
            }
            Self::Stm32(first) => {
                let (port, pin) = (first + pin / 16 * 0x400, pin % 16);
                let (mode, is_high) =
                    (get(field(port, pin, 2, 0))?, get(field(port + 0x14, pin, 1, 0))? == 1);
                (
                    mode == 0b10,
                    mode == 0b01 && !(is_high && get(field(port + 0x04, pin, 1, 0))? == 1),
                    is_high,
                )
            }
            Self::Rp { bank, .. } => {
                let (status, function) =
                    (get(bits(bank + 8 * pin, !0, 0))?, get(bits(bank + 8 * pin + 4, 31, 0))?);
                // OETOPAD and OUTTOPAD. Function 5 is SIO.
                let is_driven = status >> 13 & 1 == 1;
                (function == RP_FUNCSEL_PWM || is_driven && function != 5, is_driven, status >> 9 & 1 == 1)
            }
            Self::Nrf52 { pwms } => {
                let mut is_lent = false;
                for channel in 0..8 {
                    // PORT, PSEL and MODE, for a task.
                    is_lent |= get(bits(NRF_GPIOTE_CONFIG + 4 * channel, 0x3F03, 0))? == pin << 8 | 3;
                }
                for pwm in &NRF_PWMS[..pwms] {
                    for channel in 0..4 * get(bits(pwm + 0x500, 1, 0))? {
                        is_lent |= get(bits(pwm + 0x560 + 4 * channel, !0, 0))? == pin;
                    }
                }
                let (port, pin) = (NRF_P0 + pin / 32 * 0x300, pin % 32);
                let setting = get(bits(port + 0x700 + 4 * pin, !0, 0))?;
                let is_high = get(field(port + 0x504, pin, 1, 0))? == 1;
                let is_let_go = setting >> 9 & 0b11 == if is_high { 0b11 } else { 0b10 };
                (is_lent, setting & 1 == 1 && !is_let_go, is_high)
            }
        };
        let level = if is_high { "high" } else { "low" };
        Ok((!is_lent).then_some(if is_driven { level } else { "floating" }))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    fn registers(chip: &str) -> Registers {
        Registers::of(&chip.parse().unwrap()).unwrap().0
    }

    fn changes(chip: &str, pin: u16, pressed: Level) -> Vec<(u32, u32, u32)> {
        let changes = registers(chip).finger(Pin(pin), pressed).changes;
        changes.iter().map(|bits| (bits.address, bits.mask, bits.value)).collect()
    }

    #[test]
    fn a_press_sets_the_level_before_it_drives_and_only_in_its_own_pins_bits() {
        let pb12 = [(0x4001_0C0C, 0x1000, 0), (0x4001_0C04, 0xF_0000, 0x6_0000)];
        assert_eq!(changes("stm32f103c8", 28, Level::Low), pb12);
        let pc13 = [(0x4002_0814, 0x2000, 0x2000), (0x4002_0804, 0x2000, 0), (0x4002_0800, 3 << 26, 1 << 26)];
        assert_eq!(changes("stm32f411ce", 45, Level::High), pc13);
        assert_eq!(changes("rp2040", 15, Level::Low), [(0x4001_407C, 0x3_0000, 0x2_0000)]);
        assert_eq!(changes("rp2350b", 40, Level::High), [(0x4002_8144, 0x3_0000, 0x3_0000)]);
        assert_eq!(changes("nrf52840", 34, Level::Low), [(0x5000_0804, 4, 0), (0x5000_0A08, 0x70D, 0x605)]);
        assert!(Registers::of(&"esp32c3".parse().unwrap()).is_err());
    }

    #[test]
    fn an_output_that_a_peripheral_has_is_not_given_a_level() {
        let output = |chip, pin, words: &[(u32, u32)]| {
            let words: HashMap<_, _> = words.iter().copied().collect();
            registers(chip).output(Pin(pin), |address| Ok(words.get(&address).copied().unwrap_or(0))).unwrap()
        };
        assert_eq!(output("rp2040", 25, &[(0x4001_40C8, 0x2200), (0x4001_40CC, 5)]), Some("high"));
        assert_eq!(output("rp2040", 25, &[(0x4001_40C8, 0x2200), (0x4001_40CC, 4)]), None);
        assert_eq!(output("rp2040", 25, &[(0x4001_40CC, 31)]), Some("floating"));
        let led = (0x5000_0734, 3);
        assert_eq!(output("nrf52840", 13, &[led]), Some("low"));
        assert_eq!(output("nrf52840", 13, &[(0x5000_0734, 0x603), (0x5000_0504, 1 << 13)]), Some("floating"));
        assert_eq!(output("nrf52840", 13, &[led, (0x4000_6514, 0x3_0D03)]), None);
        assert_eq!(output("nrf52840", 13, &[led, (0x4002_1500, 1), (0x4002_1568, 13)]), None);
        assert_eq!(output("stm32g071rb", 5, &[(0x5000_0000, 1 << 10), (0x5000_0014, 32)]), Some("high"));
        assert_eq!(output("stm32f103c8", 6, &[(0x4001_0800, 0xB << 24)]), None);
    }

    #[test]
    fn probe_rs_knows_each_kind_of_chip_by_that_name() {
        let registry = probe_rs::config::Registry::from_builtin_families();
        for chip in
            "stm32f103c8 stm32f411ce stm32g0b1re stm32h743zi stm32l476rg rp2040 rp2350a nrf52832 nrf52840"
                .split(' ')
        {
            let name = Registers::of(&chip.parse().unwrap()).unwrap().1;
            assert!(registry.get_target_by_name(&name).is_ok(), "{name}");
        }
    }
}
