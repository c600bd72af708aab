# A Logitech C920 through usb_cam.
image_width: 640
image_height: 480
framerate: 30
pixel_format: yuyv
camera_frame_id: push_camera_optical_frame  # The driver's default is also the name of a link of Baxter's.
autofocus: false
