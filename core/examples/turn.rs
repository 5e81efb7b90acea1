//! A filter that answers questions about turns, one JSON object a line, for checking against other SRS engines.
//!
//! In: `{"board": ["##........"], "piece": "T", "facing": "north", "cells": [[3,1],[4,1],[5,1],[4,2]], "turn": "cw"}`,
//! with the board's top row first. Out: `{"result": [[4,2],[4,1],[4,0],[5,1]], "kick": 0, "spin": "none"}`, where
//! a blocked turn has null for the first two.

use std::error::Error;
use std::io::{self, BufRead, Write};
use std::process::ExitCode;

use mino_core::{Board, Facing, HEIGHT, Kind, Piece, Row, Turn, WIDTH};
use serde_json::{Value, from_value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let mut out = io::stdout().lock();
    for (line, number) in io::stdin().lock().lines().zip(1..) {
        let reply =
            line.map_err(Box::<dyn Error>::from).and_then(|line| Ok(writeln!(out, "{}", answer(&line)?)?));
        if let Err(error) = reply {
            eprintln!("line {number}: {error}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}

fn answer(line: &str) -> Result<Value> {
    let question: Value = serde_json::from_str(line)?;
    let turn = match question["turn"].as_str() {
        Some("cw") => Turn::Clockwise,
        Some("ccw") => Turn::Anticlockwise,
        _ => return Err(format!("the turn {} is neither \"cw\" nor \"ccw\"", question["turn"]).into()),
    };
    let turned = board(&question)?.turn(piece(&question)?, turn);
    Ok(json!({
        "result": turned.map(|turned| turned.piece.cells()),
        "kick": turned.map(|turned| turned.kick),
        "spin": turned.map_or("none".into(), |turned| format!("{:?}", turned.spin).to_lowercase()),
    }))
}

fn board(question: &Value) -> Result<Board> {
    let lines: Vec<String> = from_value(question["board"].clone())?;
    if lines.len() > HEIGHT || lines.iter().any(|line| line.len() != WIDTH) {
        return Err(format!("a board is at most {HEIGHT} rows of {WIDTH} cells").into());
    }
    let mut rows = [Row::EMPTY; HEIGHT];
    for (row, line) in rows.iter_mut().zip(lines.iter().rev()) {
        *row = line.match_indices('#').fold(Row::EMPTY, |row, (x, _)| row.with_block(x, Kind::I));
    }
    Ok(Board::new(rows))
}

fn piece(question: &Value) -> Result<Piece> {
    let (kind, facing) = (named(&Kind::ALL, &question["piece"])?, named(&Facing::ALL, &question["facing"])?);
    let wanted = sorted(from_value(question["cells"].clone())?);
    let shape = sorted(Piece::new(kind, facing, 0, 0).cells());
    let (x, y) = (wanted[0].0.saturating_sub(shape[0].0), wanted[0].1.saturating_sub(shape[0].1));
    let piece = Piece::new(kind, facing, x, y);
    if sorted(piece.cells()) != wanted {
        return Err(format!("the cells are not those of {kind:?} facing {facing:?}").into());
    }
    Ok(piece)
}

fn named<T: Copy + std::fmt::Debug>(all: &[T], name: &Value) -> Result<T> {
    let matches =
        |item: &T| name.as_str().is_some_and(|name| name.eq_ignore_ascii_case(&format!("{item:?}")));
    all.iter().copied().find(matches).ok_or_else(|| format!("{name} is none of {all:?}").into())
}

fn sorted(mut cells: [(i8, i8); 4]) -> [(i8, i8); 4] {
    cells.sort_unstable();
    cells
}
