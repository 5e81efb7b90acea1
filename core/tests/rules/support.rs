//! Wells drawn as text, and short ways to play.

use mino_core::{Board, Cell, Game, HEIGHT, Input, Kind, Row, Settings, WIDTH};

/// A well from rows of `#` and `.`, the top one first.
pub(crate) fn board(lines: &[&str]) -> Board {
    let mut rows = [Row::EMPTY; HEIGHT];
    for (row, line) in rows.iter_mut().zip(lines.iter().rev()) {
        *row = line.match_indices('#').fold(Row::EMPTY, |row, (x, _)| row.with_block(x, Kind::O));
    }
    Board::new(rows)
}

/// A row as text: `#` for a block, `G` for garbage.
pub(crate) fn text(row: Row) -> String {
    let letter = |x| match row.cell(x) {
        Cell::Empty => '.',
        Cell::Block(_) => '#',
        Cell::Garbage => 'G',
    };
    (0..WIDTH).map(letter).collect()
}

/// The first seed whose pieces begin with `kinds`.
pub(crate) fn seed_dealing(kinds: &[Kind]) -> u64 {
    let deals = |&seed: &u64| {
        let game = Game::new(Settings::default(), seed, 0);
        game.piece().unwrap().kind() == kinds[0] && game.next::<6>().starts_with(&kinds[1..])
    };
    (0..100_000).find(deals).expect("no seed deals those pieces")
}

pub(crate) fn game_with(settings: Settings, kinds: &[Kind], lines: &[&str]) -> Game {
    Game::with_stack(settings, seed_dealing(kinds), 0, board(lines))
}

pub(crate) fn game(kinds: &[Kind], lines: &[&str]) -> Game {
    game_with(Settings::default(), kinds, lines)
}

/// Taps keys at the game's current time, which must have started at 0 and never paused: `<` and `>` shift, `x` and
/// `z` turn, `c` holds, `v` falls one row, `V` falls to rest and a space drops.
pub(crate) fn play(game: &mut Game, keys: &str) {
    let now = game.play_time_ms();
    for key in keys.chars() {
        let input = Input::ALL["<>v xzc".find(key.to_ascii_lowercase()).unwrap()];
        (0..if key == 'V' { HEIGHT } else { 1 }).for_each(|_| game.tap(input, now));
    }
}

/// The falling piece's leftmost column and lowest row.
pub(crate) fn corner(game: &Game) -> (i8, i8) {
    game.piece().unwrap().cells().into_iter().reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap()
}

pub(crate) fn sorted(mut cells: [(i8, i8); 4]) -> [(i8, i8); 4] {
    cells.sort_unstable();
    cells
}

/// Where the fields of a saved game start.
pub(crate) mod offset {
    pub(crate) const LEVEL: usize = 1;
    pub(crate) const DEALT: usize = 27;
    pub(crate) const SCORE: usize = 31;
    pub(crate) const LINES: usize = 35;
    pub(crate) const PIECES: usize = 39;
    pub(crate) const STREAK: usize = 43;
    pub(crate) const CHAIN: usize = 44;
    pub(crate) const ROWS: usize = 48;
    pub(crate) const PHASE: usize = 208;
}

pub(crate) fn patched_save(game: &Game, at: usize, patch: &[u8]) -> Vec<u8> {
    let mut bytes = game.save().to_vec();
    bytes[at..at + patch.len()].copy_from_slice(patch);
    bytes
}

/// `game` with some of its saved bytes changed, to reach states that would take very long to play to.
pub(crate) fn patched(game: &Game, at: usize, patch: &[u8]) -> Game {
    let mut game = Game::restore(&patched_save(game, at, patch), 0).unwrap();
    game.resume(0);
    game
}
