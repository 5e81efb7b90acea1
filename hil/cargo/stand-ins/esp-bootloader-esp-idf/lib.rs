//! Stands in for esp-bootloader-esp-idf: the application's descriptor, and the partition table.

pub mod partitions;

#[derive(Debug)]
pub struct EspAppDesc {
    #[doc(hidden)]
    pub fields: [&'static str; 2],
}

impl EspAppDesc {
    pub fn version(&self) -> &str {
        self.fields[0]
    }

    pub fn project_name(&self) -> &str {
        self.fields[1]
    }

    pub fn time(&self) -> &str {
        BUILD_TIME
    }

    pub fn date(&self) -> &str {
        BUILD_DATE
    }
}

// They are fixed, so that a screen which shows them repeats.
pub const BUILD_TIME: &str = "00:00:00";
pub const BUILD_DATE: &str = "1970-01-01";

#[macro_export]
macro_rules! esp_app_desc {
    () => {
        $crate::esp_app_desc!(::core::env!("CARGO_PKG_VERSION"), ::core::env!("CARGO_PKG_NAME"));
    };
    ($version:expr, $name:expr $(, $others:expr)* $(,)?) => {
        pub static ESP_APP_DESC: $crate::EspAppDesc = $crate::EspAppDesc { fields: [$version, $name] };
    };
}
