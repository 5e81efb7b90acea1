//! Reads logic-analyser captures of a display's wires.
