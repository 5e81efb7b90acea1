//! The handheld's scenarios and snapshot tests.
