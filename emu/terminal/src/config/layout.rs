//! Where the letters of other alphabets lie, for terminals that do not say.

/// Rows of letters, each over the keys of a US keyboard that they are on.
const LAYOUTS: [(&str, &str); 3] = [
    // Russian
    ("ёйцукенгшщзхъфывапролджэячсмитьбю", "`qwertyuiop[]asdfghjkl;'zxcvbnm,."),
    // Where Ukrainian and Belarusian differ from it
    ("їієў", "]s'o"),
    // Greek
    ("ςερτυθιοπασδφγηξκλζχψωβνμ", "wertyuiopasdfghjklzxcvbnm"),
];

/// The US key in the usual place of a lower-case letter.
pub(crate) fn usual_place(letter: char) -> Option<char> {
    let mut places = LAYOUTS.iter().flat_map(|(letters, keys)| letters.chars().zip(keys.chars()));
    places.find(|&(known, _)| known == letter).map(|(_, key)| key)
}
