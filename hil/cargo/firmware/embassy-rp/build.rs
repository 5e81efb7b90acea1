//! Also that of the cyw43 firmware.

fn main() {
    println!("cargo::rustc-link-search={}/../../embassy-rp", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tlink-rp.x");
}
