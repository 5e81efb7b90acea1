//! Puts the thermostat on a pseudo-terminal, for any `mino-hil` to drive with `--target serial:PATH`.

fn main() -> std::io::Result<()> {
    let server = mino_serve::Server::open(mino_serve::Options::default())?;
    println!("{}", server.path());
    thermostat::serve(server)
}
