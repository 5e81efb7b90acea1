use std::collections::BTreeSet;

use mino_core::{Game, Kind, Settings};

use crate::support::{game, offset, patched, play, sorted};

fn dealt(seed: u64) -> Vec<Kind> {
    let game = Game::new(Settings::default(), seed, 0);
    [game.piece().unwrap().kind()].into_iter().chain(game.next::<69>()).collect()
}

#[test]
fn each_bag_deals_the_seven_once_and_every_order_comes_up() {
    let bags: BTreeSet<Vec<Kind>> =
        (0..7000).map(dealt).flat_map(|kinds| kinds.chunks(7).map(Vec::from).collect::<Vec<_>>()).collect();
    assert_eq!(bags.len(), 5040);
    assert!(bags.iter().all(|bag| bag.iter().collect::<BTreeSet<_>>().len() == 7));
}

#[test]
fn every_kind_is_as_likely_in_every_place() {
    let mut counts = [[0; 7]; 7];
    for seed in 0..700 {
        dealt(seed).into_iter().enumerate().for_each(|(index, kind)| counts[index % 7][kind as usize] += 1);
    }
    assert!(counts.as_flattened().iter().all(|count| (880..1120).contains(count)), "{counts:?}");
}

/// Saved games and recorded scenarios depend on this order.
#[test]
fn a_seed_always_deals_the_same() {
    let letters: String = dealt(7)[..21].iter().map(|kind| format!("{kind:?}")).collect();
    assert_eq!(letters, "TJSLOZIIOJTZSLLTISJOZ");
    let many =
        (0..3000).flat_map(dealt).fold(0_u32, |sum, kind| sum.wrapping_mul(31).wrapping_add(kind as u32));
    assert_eq!(many, 1_994_993_092);
}

#[test]
fn the_queue_foretells_the_pieces_whatever_another_game_does() {
    let (mut game, mut other) = (Game::new(Settings::default(), 7, 0), Game::new(Settings::default(), 7, 0));
    play(&mut other, "c   ");
    assert_eq!(game.seed(), 7);
    for kind in &dealt(7)[..9] {
        assert_eq!(game.piece().unwrap().kind(), *kind);
        play(&mut game, " ");
    }
}

#[test]
fn dealing_goes_on_past_the_counters_end() {
    let mut game = patched(&game(&[Kind::T], &[]), offset::DEALT, &u32::MAX.to_le_bytes());
    play(&mut game, "  ");
    assert_eq!(game.piece().unwrap().kind(), Kind::T);
}

#[test]
fn pieces_spawn_facing_north_and_step_down_into_view() {
    let shapes = [
        (Kind::I, 3, [(0, 0), (1, 0), (2, 0), (3, 0)]),
        (Kind::O, 4, [(0, 0), (0, 1), (1, 0), (1, 1)]),
        (Kind::T, 3, [(0, 0), (1, 0), (1, 1), (2, 0)]),
        (Kind::S, 3, [(0, 0), (1, 0), (1, 1), (2, 1)]),
        (Kind::Z, 3, [(0, 1), (1, 0), (1, 1), (2, 0)]),
        (Kind::J, 3, [(0, 0), (0, 1), (1, 0), (2, 0)]),
        (Kind::L, 3, [(0, 0), (1, 0), (2, 0), (2, 1)]),
    ];
    for (kind, left, shape) in shapes {
        assert_eq!(sorted(kind.preview()), shape);
        assert_eq!(
            sorted(game(&[kind], &[]).piece().unwrap().cells()),
            shape.map(|(x, y)| (x + left, y + 19))
        );
    }
}
