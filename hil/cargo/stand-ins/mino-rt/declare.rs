//! Short ways to declare the stand-ins' many plain types. The feature `defmt` is that of the crate which uses them.

/// Values that can be copied, compared and logged.
#[macro_export]
macro_rules! plain {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        $item
    )*};
}

/// Plain values that are errors, and say what they are.
#[macro_export]
macro_rules! errors {
    ($($(#[$attribute:meta])* pub enum $name:ident $variants:tt)*) => {$(
        $crate::plain!($(#[$attribute])* pub enum $name $variants);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(self, f)
            }
        }

        impl std::error::Error for $name {}
    )*};
}

/// Builder methods for settings that change nothing on Mino.
#[macro_export]
macro_rules! ignored {
    ($($setter:ident($type:ty)),* $(,)?) => {$(
        #[must_use]
        pub fn $setter(self, _: $type) -> Self {
            self
        }
    )*};
}
