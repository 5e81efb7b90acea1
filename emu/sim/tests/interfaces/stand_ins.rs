//! The HALs' own methods, which need no trait in scope.

use mino_sim::stand_in::{self, AsyncUartDriver, Channel, I2c, Level, Output, Spi, UartRx};
use mino_sim::{Adc, Device, Emulator, Hardware, RegisterSensor, Uart, Value};

use crate::{findings, hardware};

fn run(hardware: Hardware, main: impl AsyncFn(&mino_sim::Board) + Send + Sync + 'static) -> Emulator {
    let device = Device::asynchronous("stand-ins", hardware, async move |board| {
        main(board).await;
        std::future::pending().await
    });
    Emulator::boot(&device, Default::default()).unwrap()
}

#[test]
fn buses_reach_their_parts_under_either_name() {
    let hardware = hardware("st7789")
        .part("near", |_| RegisterSensor::on_i2c(0x18))
        .part("far", |_| RegisterSensor::on_spi().register(3, 42));
    let emulator = run(hardware, async |board| {
        let (mut i2c, mut read): (I2c, _) = (board.i2c().into(), [0]);
        i2c.blocking_write(0x18, &[5, 7]).unwrap();
        i2c.write_read_async(0x18, &[5], &mut read).await.unwrap();
        board.publish("near", read[0]);

        let (mut spi, mut cs): (Spi, _) =
            (board.spi_bus().into(), Output::new(board.output("far", "cs"), Level::Low));
        spi.write_async(&[0x83]).await.unwrap();
        spi.blocking_read(&mut read).unwrap();
        cs.set_high();
        board.publish("far", read[0]);

        // A HAL's write returns only when its bytes have left, so chip select may rise at once.
        let (mut cs, _dc) = (Output::new(board.cs(), Level::Low), Output::new(board.dc(), Level::Low));
        spi.blocking_write(&[0x00]).unwrap();
        cs.set_high();
    });
    assert_eq!(
        [&emulator.values()["near"], &emulator.values()["far"]],
        [&Value::Number(7), &Value::Number(42)]
    );
    assert_eq!(findings(emulator.board()), []);
}

#[test]
fn the_adc_reads_its_channel() {
    let emulator = run(hardware("st7789").part("adc", |_| Adc::new(12).channel("x", 1_234)), async |board| {
        let (mut adc, mut x) = (<stand_in::Adc>::default(), Channel::from(board.adc("adc", "x")));
        board.publish("sum", adc.read(&mut x).await.unwrap() + adc.blocking_read(&mut x));
    });
    assert_eq!(emulator.values()["sum"], Value::Number(2_468));
}

#[test]
fn embassys_read_fills_its_buffer_and_esp_idfs_does_not() {
    let mut emulator = run(hardware("st7789").part("gps", |_| Uart::new(300)), async |board| {
        let mut buffer = [0; 4];
        let count = AsyncUartDriver::from(board.uart("gps")).read(&mut buffer).await.unwrap();
        board.publish("first", count as u32);
        <UartRx>::from(board.uart("gps")).read(&mut buffer).await.unwrap();
        board.publish("rest", str::from_utf8(&buffer).unwrap());
    });
    emulator.step("send", &[("gps".to_owned(), Value::from("$GPGGA"))].into_iter().collect()).unwrap();
    emulator.run_until(1_000).unwrap();
    assert_eq!(emulator.values()["first"], Value::Number(1));
    assert_eq!(emulator.values()["rest"], Value::from("GPGG"));
}
