//! The pitches that come out are the ones that went in.

#[cfg(target_os = "linux")]
mod speaker;
mod wav;

/// The pitch of 44.1 kHz samples, from the spacing of their rising edges; 0 for silence.
fn pitch(samples: &[i16]) -> u32 {
    let edges: Vec<usize> = (1..samples.len()).filter(|&i| samples[i - 1] < 0 && samples[i] >= 0).collect();
    match edges[..] {
        [first, .., last] => ((edges.len() - 1) as f64 * 44_100.0 / (last - first) as f64).round() as u32,
        _ => 0,
    }
}
