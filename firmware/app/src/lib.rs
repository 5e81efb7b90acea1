//! The handheld's screens, diff renderer and drivers, generic over embedded-hal.
