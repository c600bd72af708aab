// A world plugin with one ROS service: set poses, drive the arm for an exact number of steps, then render.
// It knows nothing of the task.

#include <baxter_push/StepWorld.h>
#include <ros/callback_queue.h>
#include <ros/ros.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <gazebo/common/common.hh>
#include <gazebo/physics/physics.hh>
#include <gazebo/rendering/Camera.hh>
#include <gazebo/rendering/DepthCamera.hh>
#include <gazebo/rendering/Scene.hh>
#include <gazebo/rendering/Visual.hh>
#include <gazebo/sensors/CameraSensor.hh>
#include <gazebo/sensors/SensorsIface.hh>
#include <map>
#include <mutex>

namespace baxter_push {

namespace gz = gazebo;
using ignition::math::Pose3d;
using ignition::math::Vector3d;

class LockStep : public gz::WorldPlugin {
 public:
  void Load(gz::physics::WorldPtr world, sdf::ElementPtr sdf) override {
    world_ = world;
    robot_name_ = sdf->Get<std::string>("robot");
    if (!ros::isInitialized()) {
      ros::init(ros::M_string(), sdf->Get<std::string>("node"), ros::init_options::NoSigintHandler);
    }
    node_ = std::make_unique<ros::NodeHandle>();
    node_->setCallbackQueue(&queue_);
    service_ = node_->advertiseService(sdf->Get<std::string>("service"), &LockStep::Serve, this);
    spinner_ = std::make_unique<ros::AsyncSpinner>(1, &queue_);
    spinner_->start();
    connections_ = {gz::event::Events::ConnectWorldUpdateBegin([this](auto&) { BeforeStep(); }),
                    gz::event::Events::ConnectWorldUpdateEnd([this] { AfterStep(); }),
                    gz::event::Events::ConnectPostRender([this] { Render(); })};
  }

 private:
  enum class Phase { kIdle, kStepping, kRendering };
  static constexpr double kIdleRate = 500;  // A paused world with no limit spins a core.

  bool Serve(StepWorld::Request& request, StepWorld::Response& response) {
    std::unique_lock<std::mutex> lock(mutex_);
    if (!Resolve(request)) return false;
    request_ = &request;
    response_ = &response;
    const auto& points = request.trajectory.points;
    const double seconds = points.empty() ? 0 : points.back().time_from_start.toSec();
    step_ = 0;
    steps_ = std::ceil(seconds / world_->Physics()->GetMaxStepSize() - 1e-6) + request.settle_steps;
    if (steps_ > 0) {
      phase_ = Phase::kStepping;
      lock.unlock();  // The physics thread holds the world's lock while it waits for ours.
      world_->Physics()->SetRealTimeUpdateRate(0);
      world_->SetPaused(false);
      lock.lock();
    } else {
      Report();
    }
    const bool done = idle_.wait_for(lock, std::chrono::seconds(60), [this] { return phase_ == Phase::kIdle; });
    phase_ = Phase::kIdle;
    return done;
  }

  // Looks every name up. It fails while models or sensors are still loading.
  bool Resolve(const StepWorld::Request& request) {
    robot_ = world_->ModelByName(robot_name_);
    if (!robot_ || !world_->SensorsInitialized()) return false;
    std::vector<gz::physics::JointPtr> joints;
    for (const auto& name : request.trajectory.joint_names) joints.push_back(robot_->GetJoint(name));
    if (std::count(joints.begin(), joints.end(), nullptr)) return false;
    for (const auto& point : request.trajectory.points) {
      if (point.positions.size() != joints.size()) return false;
    }
    for (const auto& body : request.set_bodies) {
      if (!world_->ModelByName(body.name)) return false;
    }
    for (const auto& name : request.report) {
      if (!world_->EntityByName(name)) return false;
    }
    cameras_.clear();
    for (const auto& name : request.render) {
      auto sensor = std::dynamic_pointer_cast<gz::sensors::CameraSensor>(gz::sensors::get_sensor(name));
      if (!sensor || !sensor->Camera() || !sensor->Camera()->Initialized()) return false;
      cameras_.push_back(sensor->Camera());
    }
    if (!request.trajectory.points.empty()) joints_ = joints;
    return true;
  }

  void BeforeStep() {
    std::lock_guard<std::mutex> lock(mutex_);
    const double dt = world_->Physics()->GetMaxStepSize();
    if (phase_ == Phase::kStepping) {
      if (step_ == 0) Set();
      if (!request_->trajectory.points.empty()) Aim((step_ + 1) * dt);
    }
    for (size_t i = 0; i < targets_.size() && i < joints_.size(); ++i) {
      const double limit = joints_[i]->GetVelocityLimit(0);
      joints_[i]->SetParam("fmax", 0, joints_[i]->GetEffortLimit(0));
      joints_[i]->SetParam("vel", 0, std::clamp((targets_[i] - joints_[i]->Position(0)) / dt, -limit, limit));
    }
  }

  void Set() {
    for (const auto& body : request_->set_bodies) {
      const auto model = world_->ModelByName(body.name);
      const auto &p = body.pose.position;
      const auto &q = body.pose.orientation;
      const auto link = model->GetLinks().front();
      const auto shape = link->GetCollisions().empty() ? nullptr : link->GetCollisions().front()->GetShape();
      if (body.size.z > 0) {
        if (auto box = boost::dynamic_pointer_cast<gz::physics::BoxShape>(shape)) {
          box->SetSize({body.size.x, body.size.y, body.size.z});
        } else if (auto cylinder = boost::dynamic_pointer_cast<gz::physics::CylinderShape>(shape)) {
          cylinder->SetSize(body.size.x / 2, body.size.z);
        }
        sizes_[link->GetScopedName() + "::visual"] = {body.size.x, body.size.y, body.size.z};
      }
      model->SetWorldPose(Pose3d(p.x, p.y, p.z, q.w, q.x, q.y, q.z));
      model->ResetPhysicsStates();
      link->SetEnabled(true);
    }
    if (request_->set_joints && !request_->trajectory.points.empty()) {
      for (size_t i = 0; i < joints_.size(); ++i) joints_[i]->SetPosition(0, request_->trajectory.points[0].positions[i]);
      robot_->ResetPhysicsStates();
    }
  }

  void Aim(double time) {
    const auto& points = request_->trajectory.points;
    const auto next = std::find_if(points.begin(), points.end() - 1,
                                   [&](const auto& point) { return point.time_from_start.toSec() >= time; });
    targets_ = next->positions;
    if (next == points.begin() || next->time_from_start.toSec() <= time) return;
    const double end = next->time_from_start.toSec(), left = (end - time) / (end - (next - 1)->time_from_start.toSec());
    for (size_t i = 0; i < targets_.size(); ++i) targets_[i] += left * ((next - 1)->positions[i] - targets_[i]);
  }

  void AfterStep() {
    std::lock_guard<std::mutex> lock(mutex_);
    if (phase_ != Phase::kStepping || ++step_ < steps_) return;
    world_->SetPaused(true);
    world_->Physics()->SetRealTimeUpdateRate(kIdleRate);
    Report();
  }

  void Report() {
    for (const auto& joint : joints_) response_->joints.push_back(joint->Position(0));
    for (const auto& name : request_->report) {
      const Pose3d pose = world_->EntityByName(name)->WorldPose();
      auto& out = response_->poses.emplace_back();
      out.position.x = pose.Pos().X(), out.position.y = pose.Pos().Y(), out.position.z = pose.Pos().Z();
      out.orientation.x = pose.Rot().X(), out.orientation.y = pose.Rot().Y();
      out.orientation.z = pose.Rot().Z(), out.orientation.w = pose.Rot().W();
    }
    phase_ = cameras_.empty() ? Phase::kIdle : Phase::kRendering;
    idle_.notify_all();
  }

  // Runs in the rendering thread. Poses are copied in directly, because Gazebo's own pose messages can lag.
  void Render() {
    std::lock_guard<std::mutex> lock(mutex_);
    if (phase_ != Phase::kRendering) return;
    const auto scene = cameras_.front()->GetScene();
    for (const auto& model : world_->Models()) {
      const auto visual = scene->GetVisual(model->GetScopedName());
      if (!visual) return;  // Not loaded yet; the next frame tries again.
      visual->SetWorldPose(model->WorldPose());
      for (const auto& link : model->GetLinks()) {
        const auto part = scene->GetVisual(link->GetScopedName());
        if (!part) return;
        part->SetWorldPose(link->WorldPose());
      }
    }
    for (const auto& [name, size] : sizes_) {
      if (const auto visual = scene->GetVisual(name)) visual->SetScale(size);
    }
    sizes_.clear();
    for (const auto& camera : cameras_) {
      camera->Update();
      camera->Render(true);
      camera->PostRender();
      AddImage(*camera, "rgb8", camera->ImageData(), 3);
      if (const auto depth = boost::dynamic_pointer_cast<gz::rendering::DepthCamera>(camera)) {
        AddImage(*camera, "32FC1", reinterpret_cast<const unsigned char*>(depth->DepthData()), sizeof(float));
      }
    }
    phase_ = Phase::kIdle;
    idle_.notify_all();
  }

  void AddImage(const gz::rendering::Camera& camera, const char* encoding, const unsigned char* data, size_t pixel) {
    auto& image = response_->images.emplace_back();
    image.width = camera.ImageWidth();
    image.height = camera.ImageHeight();
    image.step = image.width * pixel;
    image.encoding = encoding;
    if (data) image.data.assign(data, data + image.step * image.height);
  }

  gz::physics::WorldPtr world_;
  std::string robot_name_;
  gz::physics::ModelPtr robot_;
  std::vector<gz::physics::JointPtr> joints_;
  std::vector<double> targets_;
  std::vector<gz::rendering::CameraPtr> cameras_;
  std::map<std::string, Vector3d> sizes_;

  std::mutex mutex_;
  std::condition_variable idle_;
  Phase phase_ = Phase::kIdle;
  StepWorld::Request* request_ = nullptr;
  StepWorld::Response* response_ = nullptr;
  long step_ = 0, steps_ = 0;

  ros::CallbackQueue queue_;
  std::unique_ptr<ros::NodeHandle> node_;
  ros::ServiceServer service_;
  std::unique_ptr<ros::AsyncSpinner> spinner_;
  std::vector<gz::event::ConnectionPtr> connections_;
};

GZ_REGISTER_WORLD_PLUGIN(LockStep)

}  // namespace baxter_push
