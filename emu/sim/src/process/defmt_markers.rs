//! Symbols that defmt expects from its linker script. Only Windows' linker keeps the unused code that names them.
#![expect(unsafe_code)]

macro_rules! markers {
    ($($name:ident)*) => {$(
        // SAFETY: nothing else defines these names, and defmt takes only their addresses.
        #[unsafe(export_name = concat!("__DEFMT_MARKER_", stringify!($name)))]
        static $name: u8 = 0;
    )*};
}

markers!(TRACE_START TRACE_END DEBUG_START DEBUG_END INFO_START INFO_END WARN_START WARN_END ERROR_START ERROR_END);
