"""ImageJ regions of interest (ROIs): one .roi file, or the RoiSet.zip of the ROI Manager."""
