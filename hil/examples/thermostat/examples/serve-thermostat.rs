//! Puts the thermostat on a pseudo-terminal, for any `mino-hil` to drive with `--target serial:PATH`.

fn main() -> std::io::Result<()> {
    let server = mino::serve::Server::open(mino::serve::Options::default())?;
    println!("{}", server.path());
    thermostat::serve(server)
}
