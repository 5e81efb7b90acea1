//! Display controllers and modules, modelled from the wire.
