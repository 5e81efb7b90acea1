use mino_core::Facing::{East, North, South, West};
use mino_core::{Board, Facing, HEIGHT, Kind, Piece, Row, Spin, Turn, WIDTH};

use crate::support::{board, sorted};

type Shifts = [(i8, i8); 4];

/// Tests 1 to 4 of every turn: for J, L, S, T and Z, then for I.
#[rustfmt::skip]
const KICKS: [(Facing, Facing, Shifts, Shifts); 8] = [
    (North, East, [(-1, 0), (-1, 1), (0, -2), (-1, -2)], [(-2, 0), (1, 0), (-2, -1), (1, 2)]),
    (East, North, [(1, 0), (1, -1), (0, 2), (1, 2)], [(2, 0), (-1, 0), (2, 1), (-1, -2)]),
    (East, South, [(1, 0), (1, -1), (0, 2), (1, 2)], [(-1, 0), (2, 0), (-1, 2), (2, -1)]),
    (South, East, [(-1, 0), (-1, 1), (0, -2), (-1, -2)], [(1, 0), (-2, 0), (1, -2), (-2, 1)]),
    (South, West, [(1, 0), (1, 1), (0, -2), (1, -2)], [(2, 0), (-1, 0), (2, 1), (-1, -2)]),
    (West, South, [(-1, 0), (-1, -1), (0, 2), (-1, 2)], [(-2, 0), (1, 0), (-2, -1), (1, 2)]),
    (West, North, [(-1, 0), (-1, -1), (0, 2), (-1, 2)], [(1, 0), (-2, 0), (1, -2), (-2, 1)]),
    (North, West, [(1, 0), (1, 1), (0, -2), (1, -2)], [(-1, 0), (2, 0), (-1, 2), (2, -1)]),
];

/// A well that is solid but for the cells of `room`.
fn solid_but(room: &[Piece]) -> Board {
    let free: Vec<_> = room.iter().flat_map(|piece| piece.cells()).collect();
    let row = |y: usize| {
        let filled = (0..WIDTH).filter(|&x| !free.contains(&(x as i8, y as i8)));
        filled.fold(Row::EMPTY, |row, x| row.with_block(x, Kind::O))
    };
    Board::new(std::array::from_fn(row))
}

#[test]
fn each_turn_takes_the_first_kick_that_fits() {
    for (from, to, common, of_i) in KICKS {
        let turn = if (from as usize + 1) % 4 == to as usize { Turn::Clockwise } else { Turn::Anticlockwise };
        for kind in [Kind::I, Kind::T, Kind::S, Kind::Z, Kind::J, Kind::L] {
            let shifts = [(0, 0)].into_iter().chain(if kind == Kind::I { of_i } else { common });
            let places: Vec<_> = shifts.map(|(dx, dy)| Piece::new(kind, to, 3 + dx, 5 + dy)).collect();
            let piece = Piece::new(kind, from, 3, 5);
            for (kick, &place) in places.iter().enumerate() {
                let turned = solid_but(&[place]).turn(piece, turn).unwrap();
                assert_eq!((turned.piece, turned.piece.facing(), turned.kick), (place, to, kick as u8));
            }
            assert_eq!(solid_but(&places).turn(piece, turn).unwrap().kick, 0);
            assert_eq!(solid_but(&[]).turn(piece, turn), None);
        }
    }
}

#[test]
fn pieces_turn_about_the_middle_of_their_box() {
    let cells = |kind, facing| sorted(Piece::new(kind, facing, 0, 0).cells());
    assert_eq!(cells(Kind::I, East), [(2, 0), (2, 1), (2, 2), (2, 3)]);
    assert_eq!(cells(Kind::I, South), [(0, 1), (1, 1), (2, 1), (3, 1)]);
    assert_eq!(cells(Kind::I, West), [(1, 0), (1, 1), (1, 2), (1, 3)]);
    assert_eq!(cells(Kind::J, East), [(1, 0), (1, 1), (1, 2), (2, 2)]);
    assert!(Facing::ALL.into_iter().all(|facing| cells(Kind::O, facing) == cells(Kind::O, North)));
}

#[test]
fn a_spin_needs_a_t_and_three_corners_and_is_full_with_both_in_front() {
    let spin = |kind, lines: [&str; 3]| {
        let piece = Piece::new(kind, East, 2, 0);
        board(&lines).turn(piece, Turn::Clockwise).map(|turned| (turned.kick, turned.spin)).unwrap()
    };
    assert_eq!(spin(Kind::T, ["..#..", ".....", "..#.#"]), (0, Spin::Full));
    assert_eq!(spin(Kind::T, ["....#", ".....", "..#.#"]), (0, Spin::Full));
    assert_eq!(spin(Kind::T, ["..#.#", ".....", "..#.#"]), (0, Spin::Full));
    assert_eq!(spin(Kind::T, ["..#.#", ".....", "..#.."]), (0, Spin::Mini));
    assert_eq!(spin(Kind::T, ["..#.#", ".....", "....#"]), (0, Spin::Mini));
    assert_eq!(spin(Kind::T, [".....", ".....", "..#.#"]), (0, Spin::None));
    assert_eq!(spin(Kind::T, ["..#.#", ".....", "....."]), (0, Spin::None));
    assert_eq!(spin(Kind::J, ["..#.#", ".....", "..#.."]), (0, Spin::None));
}

#[test]
fn the_last_kick_makes_a_full_spin_of_a_mini_even_going_upward() {
    let stack = board(&["...#.#", "..#...", ".....#", "..#..#", "....#."]);
    let turned = stack.turn(Piece::new(Kind::T, East, 2, 0), Turn::Clockwise).unwrap();
    assert_eq!((turned.kick, turned.spin), (4, Spin::Full));
}

#[test]
fn a_piece_fits_when_each_cell_is_inside_the_well_and_free() {
    let inside = |(x, y): (i8, i8)| (0..WIDTH as i8).contains(&x) && (0..HEIGHT as i8).contains(&y);
    let places = [-128, -3, -2, -1, 0, 6, 7, 8, 9, 36, 37, 38, 39, 127];
    let mut rows = [Row::EMPTY; HEIGHT];
    rows[38] = Row::EMPTY.with_block(7, Kind::O);
    for (kind, facing) in Kind::ALL.into_iter().flat_map(|kind| Facing::ALL.map(|facing| (kind, facing))) {
        for piece in places.into_iter().flat_map(|x| places.map(|y| Piece::new(kind, facing, x, y))) {
            let fits = piece.cells().into_iter().all(|cell| inside(cell) && cell != (7, 38));
            assert_eq!(Board::new(rows).fits(piece), fits, "{piece:?}");
        }
    }
    assert_eq!(Board::EMPTY.turn(Piece::new(Kind::I, North, 127, -128), Turn::Clockwise), None);
}
