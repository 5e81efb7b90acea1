//! The handheld's scenarios and snapshot tests. There is no library: see `scenarios`, `tests` and `examples`.
