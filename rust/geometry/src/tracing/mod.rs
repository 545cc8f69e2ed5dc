//! From pixels to contours.
