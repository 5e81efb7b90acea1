//! Modules: a controller, and how the glass and the bus are wired to it.

mod builtin;
mod file;
mod part;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::part::Part;
use crate::{Controller, Glass, Rotation};

/// The longest side of a controller's memory.
const LONGEST_SIDE: u32 = 2048;

type NewController = dyn Fn(&Glass) -> Box<dyn Controller> + Send + Sync;

/// A display module, as it is sold.
#[derive(Clone)]
pub struct Profile {
    name: Arc<str>,
    glass: Glass,
    i2c_address: Option<u8>,
    rotation: Option<Rotation>,
    /// The controller, if it is built in.
    part: Option<Part>,
    new_controller: Arc<NewController>,
}

/// Why there is no profile.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProfileError {
    /// The name is not built in.
    #[error("no panel is called {name:?}; the nearest is `{nearest}` (built in: {})", Profile::builtin_names().collect::<Vec<_>>().join(", "))]
    Unknown {
        /// The name as it was given.
        name: String,
        /// The built-in name most like it.
        nearest: &'static str,
    },
    /// The sizes or the address cannot be those of a module.
    #[error("{0}")]
    Impossible(String),
    /// The file could not be read, or does not describe a module.
    #[error("panel profile {}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

impl Profile {
    /// One of the [built-in modules](Self::builtin_names).
    ///
    /// # Errors
    ///
    /// If none has that name.
    pub fn builtin(name: &str) -> Result<Self, ProfileError> {
        builtin::find(name).map(builtin::Module::profile)
    }

    /// The names of the built-in modules.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        builtin::MODULES.iter().map(|module| module.name)
    }

    /// A built-in module by its name, or a user's own from the path of a TOML file.
    ///
    /// # Errors
    ///
    /// If there is no such module, or the file cannot be read or describes none.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, ProfileError> {
        let path = name_or_path.as_ref();
        let looks_like_a_path = path.extension().is_some() || path.components().count() > 1;
        match Self::builtin(&path.to_string_lossy()) {
            Err(_) if looks_like_a_path || path.is_file() => {
                file::read(path).map_err(|cause| ProfileError::File { path: path.to_owned(), cause })
            }
            builtin => builtin,
        }
    }

    /// A module on SPI around a controller of your own, which `new_controller` gives as it is after a reset.
    ///
    /// # Errors
    ///
    /// If the glass is empty or does not fit its memory, or the memory is over 2,048 pixels a side.
    pub fn custom<C: Controller + 'static>(
        name: &str,
        glass: Glass,
        new_controller: impl Fn() -> C + Send + Sync + 'static,
    ) -> Result<Self, ProfileError> {
        check_sizes(&glass)?;
        let new_controller = Arc::new(move |_: &Glass| Box::new(new_controller()) as Box<dyn Controller>);
        Ok(Self { name: name.into(), glass, i2c_address: None, rotation: None, part: None, new_controller })
    }

    /// The same module on I2C, at a seven-bit address.
    ///
    /// # Errors
    ///
    /// If the address has eight bits.
    pub fn on_i2c(self, address: u8) -> Result<Self, ProfileError> {
        if address > 0x7f {
            let cause =
                format!("I2C address {address:#04x} has eight bits; as seven it is {:#04x}", address >> 1);
            return Err(ProfileError::Impossible(cause));
        }
        Ok(Self { i2c_address: Some(address), ..self })
    }

    /// The same module, mounted so far clockwise from upright. Pictures and regions are then as they are seen.
    #[must_use]
    pub fn rotated(self, rotation: Rotation) -> Self {
        Self { rotation: Some(rotation), ..self }
    }

    /// What the module is called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The width and height of the glass as it is mounted.
    pub fn size(&self) -> (u32, u32) {
        self.rotation.unwrap_or_default().turn_size((self.glass.visible.width, self.glass.visible.height))
    }

    /// How the glass is mounted, if that has been said.
    pub fn rotation(&self) -> Option<Rotation> {
        self.rotation
    }

    /// The module's address if it is on I2C, or `None` if it is on SPI.
    pub fn i2c_address(&self) -> Option<u8> {
        self.i2c_address
    }

    /// How the glass is wired.
    pub fn glass(&self) -> &Glass {
        &self.glass
    }

    pub(crate) fn is_monochrome(&self) -> bool {
        self.part.is_some_and(Part::is_monochrome_oled)
    }

    pub(crate) fn part(&self) -> Option<Part> {
        self.part
    }

    pub(crate) fn new_controller(&self) -> Box<dyn Controller> {
        (self.new_controller)(&self.glass)
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profile")
            .field("name", &self.name)
            .field("glass", &self.glass)
            .field("i2c_address", &self.i2c_address)
            .field("rotation", &self.rotation)
            .finish_non_exhaustive()
    }
}

fn check_sizes(&Glass { memory: (width, height), visible, .. }: &Glass) -> Result<(), ProfileError> {
    let fits = |start: u32, length: u32, size: u32| length > 0 && start.saturating_add(length) <= size;
    let cause = if width.max(height) > LONGEST_SIDE {
        format!("the memory is {width}x{height}, and the limit is {LONGEST_SIDE} pixels a side")
    } else if !(fits(visible.x, visible.width, width) && fits(visible.y, visible.height, height)) {
        format!("glass of {visible} is empty or does not fit a memory of {width}x{height}")
    } else {
        return Ok(());
    };
    Err(ProfileError::Impossible(cause))
}
