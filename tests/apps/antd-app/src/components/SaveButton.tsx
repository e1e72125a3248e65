import { Button, type ButtonProps } from 'antd';

/** Submits the form that it is in. */
export function SaveButton(props: Omit<ButtonProps, 'type' | 'htmlType'>) {
  return <Button type="primary" htmlType="submit" {...props} />;
}
