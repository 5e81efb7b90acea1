//! Decodes raw samples from standard input as they come, writes the picture, and says how fast that went.
//!
//! ```sh
//! sigrok-cli -i boot.sr -O binary | stream st7735 24e6 1 sck=4,mosi=3,dc=2,cs=0 >boot.png
//! ```

use std::error::Error;
use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use mino_capture::{Options, Stream};
use mino_panel::{Panel, Profile, Start};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [module, rate, width, map] = &arguments[..] else {
        return Err("give the module, the sample rate, the bytes in a sample and the channels".into());
    };
    let (mut panel, mut options) = (Panel::new(&Profile::load(module)?, Start::Black), Options::default());
    options.map = map.parse()?;
    let rate: f64 = rate.parse()?;
    let names: Vec<_> = (0..64).map(|channel| format!("D{channel}")).collect();
    let mut stream = Stream::new(&panel, rate, width.parse()?, &names, &options)?;
    let (mut buffer, mut spent) = (vec![0; 64 * 1024], Duration::ZERO);
    while let count @ 1.. = io::stdin().read(&mut buffer)? {
        let began = Instant::now();
        stream.push(&buffer[..count], &mut panel)?;
        spent += began.elapsed();
    }
    stream.finish(&mut panel)?;
    panel.settle(stream.now());
    let samples = stream.now().0 as f64 * rate / 1e9;
    eprintln!(
        "{} bytes, at {:.0} million samples a second",
        stream.bytes(),
        samples / spent.as_secs_f64() / 1e6
    );
    Ok(io::stdout().write_all(&panel.picture().to_png())?)
}
