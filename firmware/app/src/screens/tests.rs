//! The diff renderer on a glass that is only an array. emu/handheld tests it again through the wire.

use fastrand::Rng;
use mino_core::{Bot, Game, Input, Settings};

use super::*;
use crate::area::{Area, HEIGHT, WIDTH};
use crate::render::Figure;
use crate::render::colour::Colour;
use crate::scores::Name;

/// A colour that is on no screen.
const UNWRITTEN: Colour = 0x1234;

struct Array {
    /// Column by column.
    pixels: Vec<Colour>,
    writes: Vec<Area>,
    /// Input is waiting once there have been this many writes.
    input_after: usize,
}

impl Glass for Array {
    fn write(&mut self, area: &Area, pixels: &[Colour]) -> Drawn {
        assert_eq!(area.within(&SCREEN), Some(*area));
        assert_eq!(pixels.len() as i32, area.width() * area.height());
        for (x, column) in (area.left..).zip(pixels.chunks(area.height() as usize)) {
            self.pixels[(x * HEIGHT + area.top) as usize..][..column.len()].copy_from_slice(column);
        }
        self.writes.push(*area);
        Ok(())
    }

    fn is_input_waiting(&mut self) -> bool {
        self.writes.len() >= self.input_after
    }
}

struct Rig {
    renderer: Renderer,
    glass: Array,
}

impl Rig {
    fn showing(scene: &Scene) -> Self {
        let pixels = vec![UNWRITTEN; (WIDTH * HEIGHT) as usize];
        let glass = Array { pixels, writes: Vec::new(), input_after: usize::MAX };
        let mut rig = Self { renderer: Renderer::default(), glass };
        rig.update(scene, usize::MAX);
        rig
    }

    fn update(&mut self, scene: &Scene, input_after: usize) -> Vec<Area> {
        self.glass.input_after = input_after;
        self.renderer.update(scene, &mut self.glass).unwrap();
        std::mem::take(&mut self.glass.writes)
    }

    /// Updates in full, checks the result against a cold start, and gives the areas written.
    #[track_caller]
    fn check(&mut self, scene: &Scene) -> Vec<Area> {
        let writes = self.update(scene, usize::MAX);
        assert!(self.glass.pixels == Self::showing(scene).glass.pixels, "the diff is not a full redraw");
        assert_eq!(self.update(scene, usize::MAX), [], "nothing changed");
        writes
    }
}

fn pixels(writes: &[Area]) -> i32 {
    writes.iter().map(|area| area.width() * area.height()).sum()
}

fn new_game(seed: u64) -> Game {
    Game::new(Settings { clear_delay_ms: Well::CLEAR_MS, ..Settings::default() }, seed, 0)
}

fn playfield(game: &Game, first: (&'static str, Figure)) -> Playfield {
    let readings = [first, ("LEVEL", Figure::Count(1)), ("LINES", Figure::Count(game.lines()))];
    let (well, sidebar) = (Well::of(game, true), Sidebar::of(game, readings));
    Playfield { well, sidebar, banner: Banner::quiet("MARATHON"), dialog: None }
}

fn play(game: &Game) -> Scene {
    Scene::Play(playfield(game, ("SCORE", Figure::Count(game.score()))))
}

fn list(heading: &'static str, values: &[u32], selected: usize, help: &'static str) -> Scene {
    let items =
        values.iter().map(|&value| Item { label: "ITEM", value: Some(Figure::Count(value)) }).collect();
    Scene::List(List { heading, items, selected, help })
}

#[test]
fn a_full_redraw_sends_each_pixel_once() {
    for scene in [Scene::TestCard, play(&new_game(1)), list("MENU", &[1, 2], 0, "HELP")] {
        let mut rig = Rig::showing(&scene);
        assert!(!rig.glass.pixels.contains(&UNWRITTEN));
        rig.renderer.forget();
        assert_eq!(pixels(&rig.check(&scene)), WIDTH * HEIGHT);
    }
}

#[test]
fn any_run_of_playfields_however_interrupted_ends_as_a_full_redraw() {
    let dialogs = [
        Dialog::Paused { is_saved: true },
        Dialog::Finished { time: Figure::Stopwatch(61_230) },
        Dialog::NameEntry { rank: 0, name: Name::DEFAULT, cursor: 0 },
        Dialog::NameEntry { rank: 0, name: Name::from_bytes(*b"W.9").unwrap(), cursor: 2 },
        Dialog::NameEntry { rank: 3, name: Name::DEFAULT, cursor: 1 },
    ];
    let banners = [Banner::quiet("SPRINT"), Banner::loud("SPRINT"), Banner::loud("BACK TO BACK!")];
    for seed in 0..4 {
        let (mut random, mut game, mut now) = (Rng::with_seed(seed), new_game(seed), 0);
        let mut rig = Rig::showing(&play(&game));
        for step in 0..240 {
            now += random.u64(..150);
            let by_chance = random.choice(Input::ALL).filter(|_| random.u64(..8) < seed);
            match by_chance.or_else(|| Bot::new(100).next_input(&game)) {
                Some(input) => game.tap(input, now),
                None => game.advance(now),
            }
            let number = random.u32(..) >> random.u32(..32);
            let figure =
                random.choice([Figure::Count(number), Figure::Clock(number), Figure::Stopwatch(number)]);
            let mut wanted = playfield(&game, (["SCORE", "TIME"][step / 50 % 2], figure.unwrap()));
            wanted.banner = random.choice(banners).unwrap();
            wanted.dialog = random.choice(dialogs).filter(|_| step % 40 > 30);
            if step % 6 == 0 {
                rig.check(&Scene::Play(wanted));
            } else {
                rig.update(&Scene::Play(wanted), random.usize(..30));
            }
        }
    }
}

#[test]
fn changed_cells_alone_are_drawn_top_row_first() {
    let mut game = new_game(7);
    game.advance(2000);
    let mut rig = Rig::showing(&play(&game));
    game.tap(Input::Left, 2000);
    // A T and its ghost, each of which leaves two cells and enters two.
    let cells = [(36, 26), (46, 26), (26, 36), (56, 36), (36, 196), (46, 196), (26, 206), (56, 206)];
    assert_eq!(rig.check(&play(&game)), cells.map(|(x, y)| Area::new(x, y, 9, 9)));
}

#[test]
fn waiting_input_stops_a_frame_at_the_end_of_a_row() {
    let mut game = new_game(7);
    let mut rig = Rig::showing(&play(&game));
    game.tap(Input::HardDrop, 0);
    let mut wanted = playfield(&game, ("SCORE", Figure::Count(38)));
    wanted.banner = Banner::loud("TETRIS!");
    let wanted = Scene::Play(wanted);
    assert_eq!(rig.update(&wanted, 0), []);
    assert_eq!(rig.update(&wanted, 1), [36, 46, 56].map(|x| Area::new(x, 16, 9, 9)));
    rig.check(&wanted);
}

#[test]
fn changed_digits_alone_are_drawn() {
    let game = new_game(7);
    let scene = |figure| Scene::Play(playfield(&game, ("SCORE", figure)));
    let digits = |places: &[i32]| places.iter().map(|&x| Area::new(x, 142, 6, 9)).collect::<Vec<_>>();
    let mut rig = Rig::showing(&scene(Figure::Count(908)));
    assert_eq!(rig.check(&scene(Figure::Count(909))), digits(&[163]));
    assert_eq!(rig.check(&scene(Figure::Count(1009))), digits(&[149, 142]));
    assert_eq!(rig.check(&scene(Figure::Count(9))), digits(&[156, 149, 142]));
    rig.check(&scene(Figure::Clock(59)));
    assert_eq!(rig.check(&scene(Figure::Clock(119))), digits(&[146]));
}

#[test]
fn a_dialog_or_a_banner_repaints_no_more_than_it_covers() {
    let bare = playfield(&new_game(7), ("SCORE", Figure::Count(0)));
    let with = |dialog| Scene::Play(Playfield { dialog: Some(dialog), ..bare.clone() });
    let name_entry = |cursor| with(Dialog::NameEntry { rank: 0, name: Name::DEFAULT, cursor });
    let mut rig = Rig::showing(&Scene::Play(bare.clone()));
    assert_eq!(pixels(&rig.check(&name_entry(0))), 95 * 101);
    assert_eq!(pixels(&rig.check(&name_entry(1))), 70 * 44);
    assert_eq!(pixels(&rig.check(&Scene::Play(bare.clone()))), 95 * 101);
    let praised = Scene::Play(Playfield { banner: Banner::loud("T-SPIN!"), ..bare.clone() });
    assert_eq!(pixels(&rig.check(&praised)), 47 * 7);
}

#[test]
fn a_list_repaints_the_rows_that_differ_unless_its_layout_changes() {
    const ROW: i32 = 156 * 19;
    let mut rig = Rig::showing(&list("MENU", &[1, 2, 3], 0, "ONE"));
    for (scene, cost) in [
        (list("MENU", &[1, 2, 4], 0, "ONE"), ROW),
        (list("MENU", &[1, 2, 4], 1, "ONE"), 2 * ROW),
        (list("MENU", &[1, 2, 4], 1, "TWO"), WIDTH * 7),
        (list("MENU", &[1, 2], 1, "TWO"), WIDTH * HEIGHT),
        (list("SETTINGS", &[1, 2], 1, "TWO"), WIDTH * HEIGHT),
        (Scene::TestCard, WIDTH * HEIGHT),
    ] {
        assert_eq!(pixels(&rig.check(&scene)), cost);
    }
}

/// Garbage is marked for a whole row, and its cells have the bits of an I's.
#[test]
fn rising_garbage_is_drawn_where_the_cells_bits_stay_the_same() {
    let mut game = new_game(1);
    let mut rig = Rig::showing(&play(&game));
    for _ in 0..4 {
        game.receive_garbage(1, 0);
        game.tap(Input::HardDrop, 0);
        rig.check(&play(&game));
    }
    assert!((0..mino_core::WIDTH).any(|x| game.stack().row(3).cell(x) == mino_core::Cell::Garbage));
}
