//! Turns a buzzer's square wave into sound and WAV files.
