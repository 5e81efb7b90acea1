//! A served board on loopback TCP, which every system has.

use std::net::TcpStream;

use crate::common::{Desk, Served};

#[test]
fn a_served_board_takes_one_host_after_another_and_never_two() {
    let (desk, board) = (Desk::new(), Served::start("--listen"));
    assert!(board.port.starts_with("127.0.0.1:"));
    desk.scenario("a", &["press: start", "power-cycle", "snapshot: a"]).run("run . --update").expect(0, &[]);
    for _ in 0..2 {
        desk.run(&format!("run . --target {}", board.target())).expect(0, &["pixels from the tap"]);
    }

    let _first = TcpStream::connect(&board.port).unwrap();
    let mut second = TcpStream::connect(&board.port).unwrap();
    assert_eq!(std::io::read_to_string(&mut second).unwrap(), "Port already in use\r\n");
}
